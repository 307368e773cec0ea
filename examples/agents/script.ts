import type { z } from "zod";
import type { agentSchema } from "@/server/contract/agent";
import type { JsonObject } from "@/server/contract/values";

/** What the agent was told of one call. `args` are those that it proposed. */
export type Step = { tool: string; args: JsonObject } & (
  | { outcome: "done"; edited: boolean; result: JsonObject }
  | { outcome: "not_run" | "failed"; reason: string }
);

export type Conversation = { task: string; steps: Step[] };

export type ScriptedReply = { text: string; calls?: { tool: string; args: JsonObject }[] };

/** A reply follows from the conversation alone, so a run can go on after a restart or on another replica. */
export type Script = {
  agent: Omit<z.input<typeof agentSchema>, "kind" | "connector" | "scripted">;
  reply(conversation: Conversation): ScriptedReply;
};
