import type { Message, Prompt } from "@/server/connectors/agents/types";
import { resultForAgent } from "@/server/rules/call";
import { estimateTokens } from "@/server/rules/usage";
import type { CallRow, TurnRow } from "@/server/store/rows";
import { toolsOf, type Work } from "./work";

function messagesOf(turn: TurnRow, calls: CallRow[]): Message[] {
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

export async function promptFor(work: Work): Promise<Prompt> {
  const history = work.turns.flatMap((turn) =>
    messagesOf(
      turn,
      work.calls.filter((call) => call.turn === turn.number),
    ),
  );
  const tools = (await toolsOf(work)).map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  return {
    instructions: work.agent.instructions,
    messages: [{ role: "user", text: work.step.task }, ...history],
    tools,
  };
}

export function estimatePromptTokens(prompt: Prompt): number {
  return estimateTokens(JSON.stringify(prompt).length);
}
