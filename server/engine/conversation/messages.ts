import type { Message } from "@/server/connectors/agents/types";
import { resultForAgent } from "@/server/rules/call";
import type { CallRow, TurnRow } from "@/server/store/rows";
import type { Conversation } from "./conversation";

function messagesOfTurn(turn: TurnRow, calls: CallRow[]): Message[] {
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

/** The conversation as a model is sent it: the task, each turn with its results, and then the `notes` still to be told. */
export function messagesOf(task: string, { turns, calls }: Conversation, notes: string[]): Message[] {
  const callsByTurn = new Map<number | null, CallRow[]>(turns.map(({ number }) => [number, []]));
  for (const call of calls) callsByTurn.get(call.turn)?.push(call);
  const messages: Message[] = [];
  // Some chat templates refuse two user messages in a row.
  function say(texts: string[]): void {
    for (const text of texts) {
      const last = messages.at(-1);
      if (last?.role === "user") last.text += `\n\n${text}`;
      else messages.push({ role: "user", text });
    }
  }
  say([task]);
  for (const turn of turns) {
    say(turn.notes);
    messages.push(...messagesOfTurn(turn, callsByTurn.get(turn.number) ?? []));
  }
  say(notes);
  return messages;
}
