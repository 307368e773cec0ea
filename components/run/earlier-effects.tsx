import type { ReactNode } from "react";
import { isUnsettled, tallyEffects } from "@/server/contract/effects";
import { Notice } from "../ui/states";
import { EffectList } from "./effect-list";
import type { Effects } from "./use-run-effects";

type EarlierEffectsProps = {
  runId: string;
  effects: Effects;
  /** What running it once more would mean for them. */
  children: ReactNode;
};

/** What a run has done to the world, for someone who is about to run it once more. */
export function EarlierEffects({ runId, effects: { calls, hasMore }, children }: EarlierEffectsProps): ReactNode {
  if (calls.length === 0) return null;
  return (
    <section aria-label="Calls already sent" className="flex flex-col gap-2">
      <Notice
        tone={calls.some(isUnsettled) ? "warn" : "info"}
        title={`Already sent: ${tallyEffects(calls)}${hasMore ? ", and more that are not listed" : ""}`}
      >
        {children}
      </Notice>
      <EffectList runId={runId} calls={calls} />
    </section>
  );
}
