import type { AgentError } from "@/server/connectors/agents/types";
import { isLost } from "@/server/rules/a2a/remote-task";
import { updateDelegation } from "@/server/store/delegations";
import { insertTurn, streamedChars } from "@/server/store/turns";
import { admitCalls } from "../gate/admit";
import { askQuestion, holdLostTask, settleRemote } from "../remote/settle-turn";
import { askBudget, passBudgetOn } from "../supervise/budget";
import { intervene } from "../supervise/intervene";
import { offerAnswer } from "../supervise/review";
import { Meter } from "./meter";
import type { Move } from "./move";
import { promptFor } from "./prompt";
import { RemoteTurn } from "./remote-turn";
import { Reply } from "./reply";
import { advisorOf, agentOf, charge, mayAskToWrapUp, toolResultsOf, type Work } from "./work";

const BROKEN_STREAMS_ALLOWED = 2;

/** Makes the reply part of the conversation, along with the notes that it answered. */
async function keep(work: Work, reply: Reply): Promise<void> {
  const { change, delegation } = work;
  const { turn, newNotes } = reply.request;
  const notes = delegation.notes.slice(0, newNotes);
  const row = {
    delegationId: delegation.id,
    number: turn,
    notes,
    text: reply.text,
    opaque: reply.end?.opaque ?? null,
  };
  await insertTurn(change.tx, row);
  work.turns.push(row);
  if (newNotes > 0) await updateDelegation(change.tx, delegation, { notes: delegation.notes.slice(newNotes) });
}

async function account(work: Work, reply: Reply): Promise<void> {
  const { change, delegation } = work;
  const { usage, readings, end, error, breach } = reply;
  const { turn } = reply.request;
  reply.log.emitRest(change);
  change.charge(reply.scorer.usage);
  await charge(work, usage, {
    openTurn: null,
    setbacks: end ? 0 : delegation.setbacks + (error ? 1 : 0),
    workedMs: reply.gauges.workedMs,
    drift: readings.drift,
    quality: readings.quality,
  });
  const stopped = reply.request.remote ? "The supervisor stopped listening" : "Stopped by the supervisor";
  const cause = breach?.message ?? error?.message ?? stopped;
  if (end) change.emit("turn.completed", { turn, finishReason: end.finishReason, usage }, delegation.id);
  else change.emit("turn.interrupted", { turn, cause, usage }, delegation.id);
  change.emit("monitor.measured", readings, delegation.id);
  await passBudgetOn(change);
}

async function answerError(work: Work, { fault, message }: AgentError): Promise<void> {
  if (fault === "lost") return holdLostTask(work, message);
  if (fault === "dropped" && work.delegation.setbacks <= BROKEN_STREAMS_ALLOWED) return;
  const breach = { reason: "agent_error", message, observed: null, threshold: null } as const;
  await intervene(work, breach, { blameless: fault !== "garbled" && fault !== "failed" });
}

async function recordReply(work: Work, held: boolean, reply: Reply): Promise<void> {
  // Whoever took over has already closed this turn, with an estimate.
  if (work.delegation.openTurn !== reply.request.turn) return;
  await account(work, reply);

  const { end, error, breach, text } = reply;
  const { remote } = reply.request;
  const wasSteered = work.delegation.notes.length > reply.request.newNotes;
  // Half a reply stays in the conversation only when the agent is about to be told something about it.
  const kept = held && ((end !== null && !breach) || ((breach !== null || wasSteered) && text !== ""));
  if (kept) await keep(work, reply);
  if (remote) await settleRemote(work, remote, kept);
  if (!held) return;

  const questionId = remote?.outcome?.questionId;
  if (breach) await intervene(work, breach);
  else if (error) await answerError(work, error);
  else if (end && end.calls.length > 0) await admitCalls(work, reply.request.turn, end.calls);
  else if (end && !wasSteered && questionId) await askQuestion(work, questionId, text);
  else if (end && !wasSteered) await offerAnswer(work, text);
}

/** Closes a turn whose worker went away while it streamed. */
export async function closeAbandonedTurn(work: Work): Promise<void> {
  const { change, delegation } = work;
  const turn = delegation.openTurn;
  if (turn === null) return;
  const meter = new Meter(await promptFor(work), agentOf(work).price);
  meter.count({ type: "progress", chars: await streamedChars(change.tx, delegation.id, turn) });
  const usage = meter.usage("stopped");
  await charge(work, usage, { openTurn: null });
  change.emit("turn.interrupted", { turn, cause: "The server stopped during this reply", usage }, delegation.id);
}

/** Null when the run's budget does not let it begin, or a person must say whether it may. */
export async function beginTurn(work: Work, repeats: number): Promise<Move | null> {
  const { change, delegation, thresholds, step } = work;
  const agent = agentOf(work);
  if (isLost(delegation.remote, delegation.notes)) {
    await holdLostTask(work, "The server stopped before the agent had confirmed the message.");
    return null;
  }
  const prompt = await promptFor(work);
  const allowance = await askBudget(work, prompt);
  if (allowance && allowance.type !== "go") return null;

  const turn = delegation.turnCount + 1;
  const { tokens: reservedTokens = 0, usd: reservedUsd = 0 } = allowance?.reserve ?? {};
  await updateDelegation(change.tx, delegation, { turnCount: turn, openTurn: turn, reservedTokens, reservedUsd });
  change.emit("turn.started", { turn }, delegation.id);
  await passBudgetOn(change);
  const request = {
    ...{ runId: delegation.runId, delegationId: delegation.id, turn, agent, prompt, thresholds, allowance, repeats },
    ...{ workedMs: delegation.workedMs, tokens: delegation.outputTokens, wrappingUp: !mayAskToWrapUp(work) },
    remote: agent.connector.type === "a2a" ? new RemoteTurn(agent.connector, delegation, prompt) : null,
    judge: await advisorOf(work, "judge"),
    task: step.task,
    steering: step.steering,
    toolResults: toolResultsOf(work),
    spareTokens: allowance?.room ?? Infinity,
    newNotes: delegation.notes.length,
  };
  return async (interrupts) => {
    const reply = new Reply(request);
    await reply.receive(interrupts);
    return (current, held) => recordReply(current, held, reply);
  };
}
