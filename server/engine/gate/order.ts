import { HAND_OFF } from "@/server/contract/tool";
import { type Standing, standingAmong } from "@/server/rules/siblings";
import { callsForStep } from "@/server/store/calls";
import type { CallRow } from "@/server/store/rows";
import type { Work } from "../context/work";
import { applyEvent } from "./apply-event";

async function standingOf({ change, step }: Work, call: CallRow, before: CallRow[]): Promise<Standing> {
  const handedOn = before.some(({ tool }) => tool === HAND_OFF);
  const all = handedOn ? await callsForStep(change.tx, step.runId, step.rootId) : [];
  const elsewhere = all.filter(({ delegationId }) => delegationId !== call.delegationId);
  return standingAmong(call, before, elsewhere);
}

function whyWithdrawn({ delegation }: Work, standing: Standing): string | null {
  if (standing.type === "withdraw")
    return `your call to ${standing.because.tool} before it did not go ahead as proposed. Read that result`;
  return delegation.notes.length > 0 ? "an operator has sent you a message. Read it" : null;
}

/**
 * Whether a call may come up for its last look, given the calls `before` it in its reply. One with effects that policy
 * approved is deferred while they are open, and withdrawn if what it counted on has changed.
 */
export async function isNextInLine(work: Work, call: CallRow, before: CallRow[]): Promise<boolean> {
  if (call.status !== "proposed" && call.status !== "deferred") return call.status === "approved";
  if (call.effect === "read") return true;
  const standing = await standingOf(work, call, before);
  const why = whyWithdrawn(work, standing);
  if (why) {
    const message = `${why}, then send this call again, corrected, if it is still needed.`;
    await applyEvent(work, call, { type: "refuse", refusal: "withdrawn", message });
  } else if (standing.type === "wait" && call.status === "proposed") {
    await applyEvent(work, call, { type: "defer", behindCallId: standing.because.id });
  }
  return !why && standing.type === "go";
}
