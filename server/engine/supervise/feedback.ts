import type { Feedback } from "@/server/contract/feedback";
import type { Reason } from "@/server/contract/outcomes";
import { isMonitorReason } from "@/server/rules/monitors";
import { attemptsAt, updateDelegation } from "@/server/store/delegations";
import { interventionsOn } from "@/server/store/interventions";
import type { InterventionRow } from "@/server/store/rows";
import { relearnFrom } from "../context/trust";
import { loadWork, type Work } from "../context/work";
import { resolve } from "../run/interventions";

// What a person says of work, in place of what the monitors said.

async function reclassify(
  { change, delegation }: Work,
  result: InterventionRow["result"],
  isMeant: (row: InterventionRow) => boolean,
): Promise<void> {
  for (const row of await interventionsOn(change.tx, delegation.id)) {
    if (row.result !== result && isMeant(row))
      resolve(change, row, result, { observedAfter: row.observedAfter, tokens: row.tokens });
  }
}

export function markFalseAlarms(work: Work, reason: Reason): Promise<void> {
  return reclassify(work, "false_alarm", (row) => row.reason === reason);
}

/** The monitor was wrong about this step, so the agents that it replaced for the same reason are cleared too. */
export async function overrule(work: Work, reason: Reason): Promise<void> {
  const { change, step } = work;
  await markFalseAlarms(work, reason);
  for (const { id, outcome, failure, feedback } of await attemptsAt(change.tx, step.id)) {
    if (id === work.delegation.id || outcome !== "redirected" || failure?.reason !== reason || feedback) continue;
    const earlier = await loadWork(change, id);
    await markFalseAlarms(earlier, reason);
    await relearnFrom(earlier, null);
  }
}

/** Puts what really came of an ended delegation in place of how it ended. Later feedback replaces earlier. */
export async function recordFeedback(work: Work, feedback: Feedback): Promise<void> {
  const { change, delegation } = work;
  const { ok } = feedback;
  const endedAs = delegation.endedAs ?? delegation.outcome;
  const outcome = ok ? "succeeded" : endedAs === "succeeded" ? "failed" : endedAs;
  updateDelegation(change.tx, delegation, { feedback, outcome, endedAs, faulted: !ok });
  await relearnFrom(work, { succeeded: ok, source: "feedback" });

  if (!ok) return reclassify(work, "not_recovered", ({ result }) => result === "false_alarm");
  await reclassify(work, "false_alarm", ({ action }) => action === "observe");
  const reason = delegation.failure?.reason;
  if (reason && isMonitorReason(reason)) await markFalseAlarms(work, reason);
}
