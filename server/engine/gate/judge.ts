import { LIMITS } from "@/server/contract/limits";
import type { Judgement } from "@/server/contract/policy";
import type { Tool } from "@/server/contract/tool";
import type { JsonObject } from "@/server/contract/values";
import { judgeCall } from "@/server/rules/policy";
import type { Objection } from "@/server/rules/screening";
import type { Work } from "../work/work";

export async function judge({ change, agent }: Work, tool: Tool, args: JsonObject): Promise<Judgement> {
  return judgeCall(await change.currentRegistry(), {
    args,
    tool: { name: tool.name, effect: tool.effect },
    agent: { name: agent.name },
    chain: [agent.name],
    run: { id: change.run.id, labels: change.run.labels },
  });
}

/** The refusal that a verdict of `block` or `revise` amounts to. An agent that keeps needing `revise` is blocked. */
export function objectionTo({ calls }: Work, { verdict, reason }: Judgement): Objection | null {
  if (verdict === "block") return { refusal: "blocked", message: `policy blocks it. ${reason}` };
  if (verdict !== "revise") return null;
  const revisedTurns = new Set(calls.filter(({ status }) => status === "revise").map(({ turn }) => turn));
  revisedTurns.delete(calls.at(-1)?.turn ?? 0);
  return revisedTurns.size < LIMITS.revisionsPerDelegation
    ? { refusal: "revise", message: `policy asks you to change it. ${reason}` }
    : { refusal: "blocked", message: `policy still refuses it after ${revisedTurns.size} revisions. ${reason}` };
}
