import type { Message, Prompt } from "@/server/connectors/agents/types";
import { errandFor } from "@/server/rules/a2a/remote-task";
import { resultForAgent } from "@/server/rules/call";
import { isOnOffer } from "@/server/rules/offers";
import type { CallRow, TurnRow } from "@/server/store/rows";
import { agentOf, toolsOf, type Work } from "./work";

function messagesOf(turn: TurnRow, allCalls: CallRow[]): Message[] {
  const calls = allCalls.filter((call) => call.turn === turn.number);
  const proposals = calls.map(({ providerId, tool, proposedArgs, opaque }) => ({
    id: providerId,
    tool,
    // Many servers refuse a history that holds broken JSON, even their own.
    rawArgs: JSON.stringify(proposedArgs ?? {}),
    opaque,
  }));
  return [
    { role: "assistant", text: turn.text, calls: proposals, opaque: turn.opaque },
    ...calls.map((call): Message => ({ role: "tool", callId: call.providerId, text: resultForAgent(call) })),
  ];
}

/** A new task is told everything again, because an A2A agent need not remember its context. It is offered no tools. */
function remotePromptFor(work: Work): Prompt {
  const { remote, notes } = work.delegation;
  const texts = {
    attach: [],
    answer: notes.slice(remote?.toldNotes),
    start: [agentOf(work).instructions, work.step.task, ...work.turns.flatMap((turn) => turn.notes), ...notes],
  }[errandFor(remote, notes)];
  return { instructions: "", messages: texts.filter(Boolean).map((text) => ({ role: "user", text })), tools: [] };
}

export async function promptFor(work: Work): Promise<Prompt> {
  if (agentOf(work).connector.type === "a2a") return remotePromptFor(work);
  const { step, turns, calls, delegation } = work;
  const messages: Message[] = [];
  // Some chat templates refuse two user messages in a row.
  function say(texts: string[]): void {
    for (const text of texts) {
      const last = messages.at(-1);
      if (last?.role === "user") last.text += `\n\n${text}`;
      else messages.push({ role: "user", text });
    }
  }
  say([step.task]);
  for (const turn of turns) {
    say(turn.notes);
    messages.push(...messagesOf(turn, calls));
  }
  say(delegation.notes);
  const tools = (await toolsOf(work))
    .filter(isOnOffer)
    .map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  return { instructions: agentOf(work).instructions, messages, tools };
}
