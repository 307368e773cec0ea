import { randomUUID } from "node:crypto";
import type { BaseMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { ChatOpenAICompletions } from "@langchain/openai";
import { z } from "zod";
import { INSTRUCTIONS, type RunOnce, type Setting, TASK } from "../speed/workload";

/** A turn takes two steps, and the default allows 25. */
const MOST_STEPS = 200;

type Graph = {
  invoke(input: { messages: [string, string][] }, config: object): Promise<{ messages: BaseMessage[] }>;
};

/** Left alone, it downloads a tokenizer to count each reply. Sparing it both only makes it faster. */
class Untokenized extends ChatOpenAICompletions {
  override async getNumTokens(): Promise<number> {
    return 0;
  }
}

export function modelAt({ baseUrl }: Setting): ChatOpenAICompletions {
  return new Untokenized({ model: "instant", apiKey: "none", streaming: true, configuration: { baseURL: baseUrl } });
}

export async function checkpointsIn({ databaseUrl }: Setting): Promise<PostgresSaver> {
  const saver = PostgresSaver.fromConnString(databaseUrl);
  await saver.setup();
  return saver;
}

export function clerk(setting: Setting, checkpointer?: PostgresSaver): ReturnType<typeof createReactAgent> {
  const post = async (url: string, args: object): Promise<string> =>
    (await fetch(url, { method: "POST", body: JSON.stringify(args) })).text();
  const refund = tool((args) => post(setting.toolUrl, args), {
    name: "refund",
    description: "Refund an order.",
    schema: z.object({ order: z.string(), amount: z.number() }),
  });
  const lookUp = tool((args) => post(setting.lookUpUrl, args), {
    name: "look_up",
    description: "Read an order's history.",
    schema: z.object({ order: z.string() }),
  });
  return createReactAgent({
    name: "clerk",
    llm: modelAt(setting),
    tools: setting.long ? [refund, lookUp] : [refund],
    prompt: INSTRUCTIONS,
    checkpointer,
  });
}

export function runnerOf(graph: Graph): RunOnce {
  return async () => {
    const { messages } = await graph.invoke(
      { messages: [["user", TASK]] },
      { configurable: { thread_id: randomUUID() }, recursionLimit: MOST_STEPS },
    );
    return messages.at(-1)?.text ?? "";
  };
}
