import { setTimeout as sleep } from "node:timers/promises";
import { secretNames } from "@/server/connectors/secret-values";
import { sendCall } from "@/server/connectors/tools/send-call";
import type { ToolOutcome, ToolRequest } from "@/server/connectors/tools/types";
import type { ToolConnector } from "@/server/contract/connections";
import type { Effect } from "@/server/contract/tool";
import type { JsonObject } from "@/server/contract/values";
import { updateCall } from "@/server/store/calls";
import { updateDelegation } from "@/server/store/delegations";
import type { CallRow } from "@/server/store/rows";
import { readSecrets } from "@/server/store/secrets";
import { voidEscalations } from "../inbox";
import { wake } from "../run/waiting";
import type { Move } from "../work/move";
import { callIn, type Work } from "../work/work";
import { holdAsUnknown } from "./hold";
import { failCall, succeedCall } from "./settle";

const SAFE_ATTEMPTS = 3;
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 30_000;
/** A cancelled effect gets this long to answer, because a known outcome is worth more than a quick stop. */
const EFFECT_GRACE_MS = 1000;

export type Intent = {
  callId: string;
  tool: ToolRequest["tool"];
  connector: ToolConnector;
  effect: Effect;
  args: JsonObject;
  attempt: number;
  timeLeftMs: number;
};

function maySendAgain({ effect, attempts }: Pick<CallRow, "effect" | "attempts">): boolean {
  return effect !== "write" && attempts < SAFE_ATTEMPTS;
}

/** A call was sent and no answer came. A `write` is never sent again unasked. */
export async function noteUnanswered(work: Work, call: CallRow, cause: string): Promise<void> {
  if (maySendAgain(call)) {
    await updateCall(work.change.tx, call, { status: "approved" });
    work.change.emit("call.retried", { callId: call.id, cause }, call.delegationId);
  } else if (call.effect === "read") {
    await failCall(work.change, call, cause);
  } else {
    await holdAsUnknown(work, call, cause);
  }
}

async function recordOutcome(work: Work, held: boolean, intent: Intent, outcome: ToolOutcome): Promise<void> {
  const { change } = work;
  const call = callIn(work, intent.callId);
  if (outcome.type === "unknown") {
    if (held) await noteUnanswered(work, call, outcome.cause);
    return;
  }
  const awaited = ["running", "unknown", ...(outcome.type === "succeeded" ? ["approved"] : [])];
  if (call.attempts !== intent.attempt || !awaited.includes(call.status)) {
    const answer = outcome.type === "succeeded" ? outcome.result : outcome.error;
    const late = { callId: call.id, attempt: intent.attempt, succeeded: outcome.type === "succeeded", answer };
    return change.emit("call.answered", late, call.delegationId);
  }
  if (call.status !== "running") {
    await voidEscalations(change, { callId: call.id }, "The tool answered after all");
    await wake(change, work.delegation);
  }
  if (outcome.type === "succeeded") return succeedCall(change, call, outcome.result);
  const doubt = call.attempts > 1 && call.effect !== "read" ? " An earlier attempt may have taken effect." : "";
  await failCall(change, call, outcome.error + doubt);
}

/** A read is cut off with the delegation's working time. An effect is let finish, so that its outcome is known. */
async function sendOnce(intent: Intent, stop: AbortSignal): Promise<ToolOutcome> {
  const { callId, connector, effect, args, timeLeftMs } = intent;
  const secrets = await readSecrets(secretNames(connector));
  const request = { tool: intent.tool, args, idempotencyKey: callId };
  const cutOff = new AbortController();
  const timers = effect === "read" ? [setTimeout(() => cutOff.abort(), Math.ceil(timeLeftMs) + 1)] : [];
  const onStop = (): void =>
    void timers.push(setTimeout(() => cutOff.abort(), effect === "read" ? 0 : EFFECT_GRACE_MS));
  if (stop.aborted) cutOff.abort();
  stop.addEventListener("abort", onStop);
  const outcome = await sendCall(connector, request, secrets, cutOff.signal);
  stop.removeEventListener("abort", onStop);
  timers.forEach(clearTimeout);
  const ranOut = effect === "read" && cutOff.signal.aborted && !stop.aborted;
  return ranOut ? { type: "failed", error: "The working time ran out before it answered." } : outcome;
}

/** The only place that runs a tool. The intent has been committed by the time this move is made. */
export function sendMove(intent: Intent): Move {
  const { effect, attempt } = intent;
  return async ({ all, reply }) => {
    const startedAt = performance.now();
    const outcome = await sendOnce(intent, all);
    const tookMs = performance.now() - startedAt;
    if (outcome.type === "unknown" && maySendAgain({ effect, attempts: attempt })) {
      const backoff = Math.min(outcome.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (attempt - 1), LONGEST_BACKOFF_MS);
      await sleep(backoff, undefined, { signal: reply }).catch(() => undefined);
    }
    return async (work, held) => {
      const { change, delegation } = work;
      if (held) await updateDelegation(change.tx, delegation, { workedMs: delegation.workedMs + tookMs });
      await recordOutcome(work, held, intent, outcome);
    };
  };
}
