import type { AgentError, Prompt } from "@/server/connectors/agents/types";
import { updateDelegation } from "@/server/store/delegations";
import { streamedChars } from "@/server/store/turns";
import type { Working } from "../context/round";
import { wakeNextForBudget } from "../context/waiting";
import { advisorOf, agentOf, charge, type Work } from "../context/work";
import { addTurn } from "../conversation/conversation";
import { Meter } from "../monitor/meter";
import type { Monitor, MonitorStart } from "../monitor/monitor";
import { askBudget } from "../supervise/budget";
import { intervene } from "../supervise/intervene";

// What the drivers that ask an agent for replies have in common.

const BROKEN_STREAMS_ALLOWED = 2;

/** A turn that has begun. `newNotes` is how many of the delegation's notes its prompt is the first to carry. */
export type OpenTurn = MonitorStart & { newNotes: number };

type TurnRequest = Pick<MonitorStart, "prompt" | "toolResults" | "repeats"> & { mayWrapUp: boolean };

/** Begins a turn, if the run's budget has room for it. */
export async function openTurn(
  work: Work,
  { mayWrapUp, ...request }: TurnRequest,
): Promise<{ type: "go"; turn: OpenTurn } | { type: "wait" | "ended" }> {
  const { change, delegation, thresholds, step } = work;
  const budget = await askBudget(work, request.prompt);
  if (budget.type !== "go") return budget;

  const { allowance } = budget;
  const number = delegation.turnCount + 1;
  const { tokens: reservedTokens = 0, usd: reservedUsd = 0 } = allowance?.reserve ?? {};
  updateDelegation(change.tx, delegation, { turnCount: number, openTurn: number, reservedTokens, reservedUsd });
  change.emit("turn.started", { turn: number }, delegation.id);
  await wakeNextForBudget(change);
  const turn = {
    ...request,
    runId: delegation.runId,
    delegationId: delegation.id,
    turn: number,
    price: agentOf(work).price,
    thresholds,
    allowance,
    workedMs: delegation.workedMs,
    tokens: delegation.outputTokens,
    wrappingUp: !mayWrapUp || delegation.wrappingUp,
    judge: await advisorOf(work, "judge"),
    task: step.task,
    steering: step.steering,
    spareTokens: allowance?.room ?? Infinity,
    newNotes: delegation.notes.length,
  };
  return { type: "go", turn };
}

/** Charges and logs the turn. `stopped` says why it has no end, where neither the monitor nor the agent caused that. */
export async function closeTurn(work: Work, hasLease: boolean, monitor: Monitor, stopped: string): Promise<void> {
  const { change, delegation } = work;
  const { usage, readings, end, error, breach } = monitor;
  const { turn } = monitor.start;
  monitor.log.emitRest(change);
  change.charge(monitor.scorer.usage);
  charge(work, usage, {
    openTurn: null,
    retryCount: end && hasLease ? 0 : delegation.retryCount + (error ? 1 : 0),
    workedMs: monitor.gauges.workedMs,
    drift: readings.drift,
    quality: readings.quality,
  });
  const cause = breach?.message ?? error?.message ?? stopped;
  if (end) change.emit("turn.completed", { turn, finishReason: end.finishReason, usage }, delegation.id);
  else change.emit("turn.interrupted", { turn, cause, usage }, delegation.id);
  change.emit("monitor.measured", readings, delegation.id);
  await wakeNextForBudget(change);
}

/** Whether a note has come since the turn began, which its reply cannot have taken into account. */
export function wasSteered({ delegation }: Work, { newNotes }: OpenTurn): boolean {
  return delegation.notes.length > newNotes;
}

/**
 * Makes the reply part of the conversation, along with the notes that it answered. Half a reply is kept only when the
 * agent is about to be told something about it. Returns whether it was kept.
 */
export function keepReply(work: Working, turn: OpenTurn, { end, breach, text }: Monitor): boolean {
  const { change, delegation, conversation } = work;
  const isWhole = end !== null && !breach;
  if (!isWhole && (text === "" || (!breach && !wasSteered(work, turn)))) return false;
  const notes = delegation.notes.slice(0, turn.newNotes);
  addTurn(change.tx, conversation, {
    delegationId: delegation.id,
    number: turn.turn,
    notes,
    text,
    opaque: end?.opaque ?? null,
  });
  if (notes.length > 0) updateDelegation(change.tx, delegation, { notes: delegation.notes.slice(notes.length) });
  return true;
}

export async function answerError(work: Work, { fault, message }: AgentError): Promise<void> {
  if (fault === "dropped" && work.delegation.retryCount <= BROKEN_STREAMS_ALLOWED) return;
  const breach = { reason: "agent_error", message, observed: null, threshold: null } as const;
  await intervene(work, breach, { blameless: fault !== "garbled" && fault !== "failed" });
}

/** Closes a turn whose worker went away while it streamed, with an estimate of what it used. */
export async function closeAbandonedTurn(work: Work, turn: number, prompt: Prompt): Promise<void> {
  const { change, delegation } = work;
  const meter = new Meter(prompt, agentOf(work).price);
  meter.count({ type: "progress", chars: await streamedChars(change.tx, delegation.id, turn) });
  const usage = meter.usage("stopped");
  charge(work, usage, { openTurn: null });
  change.emit("turn.interrupted", { turn, cause: "The server stopped during this reply", usage }, delegation.id);
}
