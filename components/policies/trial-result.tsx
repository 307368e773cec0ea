import { CircleCheck, CircleDashed, CircleMinus, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { describeProblem } from "@/server/contract/errors";
import type { CheckedRule, Trial } from "@/server/contract/policy-trial";
import { Row } from "../registry/overview";
import { Badge, type Tone } from "../ui/badge";
import { Card } from "../ui/card";
import { Disclosure } from "../ui/disclosure";
import { formatNumber } from "../ui/format";
import { Notice } from "../ui/states";
import { Status } from "../ui/status";
import { Untrusted } from "../ui/text";
import { ShadowBadge } from "./rule-row";

const OUTCOMES: Record<CheckedRule["outcome"], { word: string; limitWord?: string; icon: LucideIcon; tone: Tone }> = {
  failed: { word: "Failed", icon: TriangleAlert, tone: "bad" },
  matched: { word: "Matched", limitWord: "Over limit", icon: CircleCheck, tone: "info" },
  not_matched: { word: "Not matched", limitWord: "Within limit", icon: CircleMinus, tone: "neutral" },
  not_applicable: { word: "Not applicable", icon: CircleDashed, tone: "neutral" },
};

function rank({ decisive, outcome }: CheckedRule): number {
  return decisive ? -1 : Object.keys(OUTCOMES).indexOf(outcome);
}

function CheckedRules({ label, rules }: { label: string; rules: CheckedRule[] }): ReactNode {
  return (
    <ul aria-label={label} className="divide-y">
      {rules.map(({ policy, rule, kind, outcome, when, decision, detail, shadow, decisive }) => {
        const { word, limitWord = word, icon, tone } = OUTCOMES[outcome];
        return (
          <Row key={`${policy}/${kind}/${rule}`}>
            <span className="w-28 self-start max-sm:w-full">
              <Badge tone={tone} icon={icon}>
                {kind === "limit" ? limitWord : word}
              </Badge>
            </span>
            <div className="flex min-w-40 flex-1 flex-col gap-0.5">
              <div className="flex flex-wrap items-center gap-x-2">
                <span className="font-medium">{rule}</span>
                <span className="flex-1 text-faint">{policy}</span>
                {decisive && <Badge>Decides</Badge>}
                {shadow && <ShadowBadge />}
                <Status of="verdict" value={decision} plain />
              </div>
              {when && <code className="whitespace-pre-wrap text-muted text-xs">{when}</code>}
              {detail && !decisive && (
                <p className="text-muted">
                  <Untrusted text={detail} />
                </p>
              )}
            </div>
          </Row>
        );
      })}
    </ul>
  );
}

export function TrialResult({ trial: { verdict, reason, rules, problems } }: { trial: Trial }): ReactNode {
  const applicable = rules.filter(({ outcome }) => outcome !== "not_applicable").sort((a, b) => rank(a) - rank(b));
  const others = rules.filter(({ outcome }) => outcome === "not_applicable");
  return (
    <>
      {problems.length > 0 && (
        <Notice tone="warn" title="The gate would refuse this call before policy saw it">
          {problems.map(describeProblem).join("; ")}
        </Notice>
      )}
      <Card className="divide-y">
        <p role="status" aria-label="Verdict of the sample" className="wrap-anywhere flex gap-3 px-3 py-3 font-medium">
          <span className="shrink-0 sm:w-28">
            <Status of="verdict" value={verdict} />
          </span>
          <span>
            <Untrusted text={reason} />
          </span>
        </p>
        {applicable.length > 0 && <CheckedRules label="Rules that apply" rules={applicable} />}
        {others.length > 0 && (
          <div className="px-3 py-2">
            <Disclosure summary={`${formatNumber(others.length)} not applicable`}>
              <CheckedRules label="Rules that do not apply" rules={others} />
            </Disclosure>
          </div>
        )}
      </Card>
    </>
  );
}
