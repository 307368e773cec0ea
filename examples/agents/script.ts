import type { z } from "zod";
import type { agentSchema } from "@/server/contract/agent";
import type { RunRequestInput } from "@/server/contract/run-request";
import type { JsonObject } from "@/server/contract/values";

/** What the agent was told of one call. `args` are those that it proposed. */
export type Step = { tool: string; args: JsonObject } & (
  | { outcome: "done"; edited: boolean; result: JsonObject; text: string }
  | { outcome: "not_run" | "failed"; reason: string }
);

/** `heard` is all that was said to the agent: the task, and every note since. */
export type Conversation = { task: string; heard: string; steps: Step[] };

export type ScriptedReply = {
  text: string;
  calls?: { tool: string; args: JsonObject }[];
  /** A multiple of the usual pace. */
  speed?: number;
  /** After the text it sends nothing more, and leaves the connection open. */
  stalls?: true;
};

/** A reply follows from the conversation alone, so a run can go on after a restart or on another replica. */
export type Script = {
  agent: Omit<z.input<typeof agentSchema>, "kind" | "connector" | "scripted">;
  reply(conversation: Conversation): ScriptedReply;
};

export type SampleRun = { title: string; description: string; request: RunRequestInput };
