import type { ReactNode } from "react";
import type { Actor } from "@/server/contract/access";
import type { Decision, DecisionType, EscalationKind } from "@/server/contract/escalations";
import { canonicalJson, type JsonObject } from "@/server/contract/values";
import { Prose, Untrusted } from "../ui/text";
import { RelativeTime } from "../ui/time";
import { ValueDiff } from "../ui/values";

const VERBS: Record<DecisionType, string> = {
  approve: "approved it",
  reject: "rejected it",
  retry: "had it sent again",
};
const KIND_VERBS: Partial<Record<EscalationKind, Partial<typeof VERBS>>> = {
  unknown_outcome: { approve: "confirmed that it happened", reject: "gave it up" },
};

type DecisionRecordProps = {
  kind: EscalationKind;
  decision: Decision & { by: Actor };
  proposed: JsonObject;
  at: string;
};

export function DecisionRecord({ kind, decision, proposed, at }: DecisionRecordProps): ReactNode {
  const edit = decision.args && canonicalJson(decision.args) !== canonicalJson(proposed) ? decision.args : null;
  return (
    <div className="flex flex-col gap-1">
      <p>
        <strong className="font-medium">
          <Untrusted text={decision.by.name} />
        </strong>{" "}
        {edit ? "changed and approved it" : (KIND_VERBS[kind]?.[decision.decision] ?? VERBS[decision.decision])}{" "}
        <span className="text-faint">
          <RelativeTime at={at} />
        </span>
      </p>
      {edit && <ValueDiff before={proposed} after={edit} />}
      {decision.comment && <Prose text={decision.comment} className="border-line-strong border-l-2 pl-2 text-muted" />}
    </div>
  );
}
