import type { ReactNode } from "react";
import type { Judgement } from "@/server/contract/policy";
import type { JsonObject } from "@/server/contract/values";
import { Status } from "../ui/status";
import { Untrusted } from "../ui/text";
import { Value } from "../ui/values";
import { conditionValues } from "./condition-values";

export function JudgementView({ judgement, args }: { judgement: Judgement; args: JsonObject }): ReactNode {
  const { verdict, reason, match, matches } = judgement;
  const values = Object.entries(match?.when ? conditionValues(match.when, args) : {});
  return (
    <div className="wrap-anywhere flex flex-col gap-1">
      <p>
        <span className="mr-2 font-medium">
          <Status of="verdict" value={verdict} plain />
        </span>
        <Untrusted text={reason} />
      </p>
      {match && (
        <p className="text-muted text-xs leading-5">
          Rule <span className="text-ink">{match.rule}</span> of {match.policy} v{match.policyVersion}
          {match.when && (
            <>
              , when <code className="inline-block rounded bg-hover px-1 text-ink">{match.when}</code>
            </>
          )}
          {values.map(([path, value], index) => (
            <span key={path}>
              {index === 0 ? ". Here " : ", "}
              <code>{path}</code> is{" "}
              <strong className="text-ink">
                <Value value={value} />
              </strong>
            </span>
          ))}
        </p>
      )}
      {matches
        .filter(({ shadow }) => shadow)
        .map(({ policy, rule, decision }) => (
          <p key={`${policy}/${rule}`} className="text-muted text-xs">
            In shadow, not applied: rule {rule} of {policy} would {decision}.
          </p>
        ))}
    </div>
  );
}
