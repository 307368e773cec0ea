import { streamReply } from "@/server/connectors/agents/stream-reply";
import { AgentError, type Prompt, type ReplyPart, type TokenCount } from "@/server/connectors/agents/types";
import { secretNames } from "@/server/connectors/secret-values";
import type { Agent } from "@/server/contract/agent";
import type { Usage } from "@/server/contract/outcomes";
import { estimateTokens, priced } from "@/server/rules/usage";
import { updateDelegation } from "@/server/store/delegations";
import { changeRun } from "@/server/store/run-change";
import { readSecrets } from "@/server/store/secrets";
import { insertTurn, streamedChars } from "@/server/store/turns";
import { admitCalls } from "../gate/admit";
import { failWork, succeedWork } from "../run/finish";
import type { Move } from "./move";
import { estimatePromptTokens, promptFor } from "./prompt";
import { TextLog } from "./text-log";
import { charge, type Work } from "./work";

const BROKEN_STREAMS_ALLOWED = 2;

type End = Extract<ReplyPart, { type: "end" }>;
type Ending = End | { type: "error"; error: AgentError } | { type: "stopped" };
type Reply = { turn: number; log: TextLog; usage: Usage; ending: Ending };
type Request = { runId: string; delegationId: string; turn: number; agent: Agent; prompt: Prompt };

async function receiveReply(request: Request, signal: AbortSignal): Promise<Reply> {
  const { runId, delegationId, turn, agent, prompt } = request;
  const log = new TextLog(runId, delegationId, turn);
  let ending: Ending = { type: "stopped" };
  let reported: TokenCount | undefined;
  let chars = 0;
  try {
    const secrets = await readSecrets(secretNames(agent.connector));
    for await (const part of streamReply(agent.connector, prompt, secrets, signal)) {
      if (part.type === "text") {
        log.append(part.channel, part.text);
        chars += part.text.length;
      } else if (part.type === "progress") chars += part.chars;
      else if (part.type === "usage") reported = part;
      else if (part.type === "end") ending = part;
      else {
        const retry = { turn, cause: part.cause, delayMs: part.delayMs };
        await changeRun(runId, async (change) => change.emit("turn.retried", retry, delegationId));
      }
    }
  } catch (error) {
    if (error instanceof AgentError) ending = { type: "error", error };
    else if (!signal.aborted) throw error;
  } finally {
    await log.close();
  }
  return { turn, log, ending, usage: priced(countTokens(prompt, ending, chars, reported), agent.price) };
}

function countTokens(prompt: Prompt, ending: Ending, chars: number, reported?: TokenCount): Omit<Usage, "usd"> {
  if (reported && ending.type === "end") return { ...reported, estimated: false };
  if (!reported && chars === 0 && ending.type === "error") return { inputTokens: 0, outputTokens: 0, estimated: false };
  return {
    inputTokens: reported?.inputTokens || estimatePromptTokens(prompt),
    outputTokens: Math.max(reported?.outputTokens ?? 0, estimateTokens(chars)),
    estimated: true,
  };
}

async function recordComplete(work: Work, { turn, log, usage }: Reply, end: End): Promise<void> {
  const { change, delegation } = work;
  const row = { delegationId: delegation.id, number: turn, text: log.text.text, opaque: end.opaque };
  await insertTurn(change.tx, row);
  work.turns.push(row);
  await charge(work, usage, { openTurn: null, setbacks: 0 });
  change.emit("turn.completed", { turn, finishReason: end.finishReason, usage }, delegation.id);
  if (end.calls.length > 0) await admitCalls(work, turn, end.calls);
  else await succeedWork(work, row.text);
}

async function recordReply(work: Work, held: boolean, reply: Reply): Promise<void> {
  const { change, delegation } = work;
  const { turn, usage, ending } = reply;
  // Whoever took over has already closed this turn, with an estimate.
  if (delegation.openTurn !== turn) return;
  reply.log.emitRest(change);
  if (held && ending.type === "end") return recordComplete(work, reply, ending);

  const error = ending.type === "error" ? ending.error : null;
  await charge(work, usage, { openTurn: null, setbacks: delegation.setbacks + (error ? 1 : 0) });
  change.emit("turn.interrupted", { turn, cause: error?.message ?? "Stopped by the supervisor", usage }, delegation.id);
  if (!held || !error) return;
  if (error.fault === "dropped" && delegation.setbacks <= BROKEN_STREAMS_ALLOWED) return;
  await failWork(work, { reason: "agent_error", message: error.message });
}

/** Closes a turn whose worker went away while it streamed. */
export async function closeAbandonedTurn(work: Work): Promise<void> {
  const { change, delegation, agent } = work;
  const turn = delegation.openTurn;
  if (turn === null) return;
  const chars = await streamedChars(change.tx, delegation.id, turn);
  const usage = priced(countTokens(await promptFor(work), { type: "stopped" }, chars), agent.price);
  await charge(work, usage, { openTurn: null });
  change.emit("turn.interrupted", { turn, cause: "The server stopped during this reply", usage }, delegation.id);
}

export async function beginTurn(work: Work): Promise<Move> {
  const { change, delegation, agent } = work;
  const turn = delegation.turnCount + 1;
  await updateDelegation(change.tx, delegation, { turnCount: turn, openTurn: turn });
  change.emit("turn.started", { turn }, delegation.id);
  const request = { runId: delegation.runId, delegationId: delegation.id, turn, agent, prompt: await promptFor(work) };
  return async (interrupts) => {
    const reply = await receiveReply(request, interrupts.reply);
    return (current, held) => recordReply(current, held, reply);
  };
}
