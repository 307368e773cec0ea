import { LIMITS } from "@/server/contract/limits";
import type { Judgement } from "@/server/contract/policy";
import type { JsonObject } from "@/server/contract/values";
import type { Offer } from "@/server/rules/offers";
import { judgeCall } from "@/server/rules/policy";
import type { Objection } from "@/server/rules/screening";
import { distrustOf } from "../supervise/trust";
import { chainOf, type Work } from "../work/work";

export async function judge(work: Work, tool: Offer, args: JsonObject): Promise<Judgement> {
  const { change, delegation } = work;
  const judgement = judgeCall(await change.currentRegistry(), {
    args,
    tool: { name: tool.name, effect: tool.effect },
    agent: { name: delegation.agent },
    chain: chainOf(work),
    run: { id: change.run.id, labels: change.run.labels },
  });
  const distrust = judgement.verdict === "approve" && tool.effect !== "read" && (await distrustOf(work));
  return distrust ? { ...judgement, verdict: "escalate", reason: distrust, match: null } : judgement;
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
