import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { CallSummary } from "@/server/contract/calls";
import { describeOutlived, effectOutcome, isUnsettled } from "@/server/contract/effects";
import type { Escalation } from "@/server/contract/escalations";
import { hasOutlivedItsWork } from "@/server/contract/item-state";
import { Notice } from "../ui/states";
import { EffectList } from "./effect-list";

type OutlivedCallsProps = { runId: string; calls: CallSummary[]; openItems: Escalation[] };

export function OutlivedCalls({ runId, calls, openItems }: OutlivedCallsProps): ReactNode {
  if (calls.length === 0) return null;
  const item = openItems.find(hasOutlivedItsWork);
  return (
    <section aria-label="Calls that outlived their work">
      <Notice
        tone={calls.some(isUnsettled) ? "warn" : "neutral"}
        title={<span role="status">{describeOutlived(calls)}</span>}
      >
        <p className="mb-2">
          A call that has been sent cannot be called back.{" "}
          {calls.some((call) => effectOutcome(call) === "out") &&
            "Its answer is still awaited, and without one a person is asked. "}
          {item && (
            <Link href={`/inbox?item=${item.id}`} className="link">
              Say in the inbox what happened
            </Link>
          )}
        </p>
        <EffectList runId={runId} calls={calls} />
      </Notice>
    </section>
  );
}
