import type { ReactNode } from "react";
import type { Policy, Rule } from "@/server/contract/policy";
import { Row } from "../registry/overview";
import { Badge } from "../ui/badge";
import { formatDuration } from "../ui/format";
import { Status } from "../ui/status";

export function PolicyMode({ policy }: { policy: Policy }): ReactNode {
  if (!policy.enabled) return <Badge title="Its rules are not read.">Off</Badge>;
  if (policy.mode === "shadow")
    return (
      <Badge tone="info" title="Its verdicts are recorded, not applied.">
        Shadow
      </Badge>
    );
  return <Badge tone="good">Enforced</Badge>;
}

/** `children` says where the rule is from, or what it is about. */
export function RuleRow({ rule, children }: { rule: Rule; children: ReactNode }): ReactNode {
  return (
    <Row>
      <span className="w-20 self-start">
        <Status of="verdict" value={rule.decision} />
      </span>
      <div className="flex min-w-40 flex-1 flex-col gap-0.5">
        <div className="flex flex-wrap items-center gap-x-3">
          <span className="flex-1 font-medium">{rule.name}</span>
          {children}
        </div>
        {rule.when ? (
          <code className="whitespace-pre-wrap text-xs">{rule.when}</code>
        ) : (
          <span className="text-muted">Every call</span>
        )}
        {rule.reason && <p className="text-muted">{rule.reason}</p>}
        {rule.expiresInSeconds && (
          <p className="text-faint text-xs">Expires after {formatDuration(rule.expiresInSeconds * 1000)}</p>
        )}
      </div>
    </Row>
  );
}
