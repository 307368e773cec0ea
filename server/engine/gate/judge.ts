import { LIMITS } from "@/server/contract/limits";
import type { Judgement, RuleMatch } from "@/server/contract/policy";
import type { JsonObject } from "@/server/contract/values";
import { grantableRules, grantCovers } from "@/server/rules/grants";
import { type Claim, claimsOf, overrunOf } from "@/server/rules/limits";
import type { Offer } from "@/server/rules/offers";
import { applyPolicy, type Facts, mayReadCalls } from "@/server/rules/policy";
import type { Objection } from "@/server/rules/screening";
import { grantsInForce } from "@/server/store/grants";
import { amountUsed, lockSharedLimits, reserve } from "@/server/store/limit-uses";
import type { CallRow } from "@/server/store/rows";
import type { Work } from "../work/work";
import { cautionAbout } from "./cautions";
import { circumstancesOf } from "./facts";

async function overrunsOf({ change: { tx } }: Work, callId: string, claims: Claim[]): Promise<RuleMatch[]> {
  // A limit on one run is already guarded by that run's lock.
  if (claims.some(({ limit }) => limit.per !== "run")) await lockSharedLimits(tx);
  const overruns: RuleMatch[] = [];
  for (const claim of claims) {
    const overrun = overrunOf(claim, await amountUsed(tx, callId, claim));
    if (overrun) overruns.push(overrun);
  }
  return overruns;
}

async function withCaution(work: Work, judgement: Judgement, tool: Offer, args: JsonObject): Promise<Judgement> {
  const { verdict } = judgement;
  const caution =
    tool.effect !== "read" && (verdict === "approve" || verdict === "escalate") && (await cautionAbout(work, args));
  if (!caution) return judgement;
  return verdict === "approve"
    ? { ...judgement, verdict: "escalate", reason: caution, match: null, caution }
    : { ...judgement, caution };
}

async function withGrant(
  { change, delegation }: Work,
  judgement: Judgement,
  tool: Offer,
  args: JsonObject,
): Promise<Judgement> {
  const rules = grantableRules(judgement);
  if (!rules) return judgement;
  const grants = await grantsInForce(change.tx, delegation.agent, tool.name);
  const grant = grants.find((each) => grantCovers(each, args, rules));
  if (!grant) return judgement;
  const reason = `${grant.createdBy.name} allowed calls like this until ${grant.expiresAt}`;
  return { ...judgement, verdict: "approve", reason, grant: { id: grant.id, by: grant.createdBy } };
}

export type Judged = { judgement: Judgement; facts: Facts; hasReserved: boolean };

/** Judges a call and, unless it is refused, reserves what it takes of each limit, in the same act. */
export async function judge(work: Work, call: CallRow, tool: Offer, args: JsonObject): Promise<Judged> {
  const { change } = work;
  const registry = await change.currentRegistry();
  // Where the facts take a round trip, the grants come along in it.
  const [circumstances, grants] = await Promise.all([
    circumstancesOf(work, call.id),
    mayReadCalls(registry) ? grantsInForce(change.tx, work.delegation.agent, tool.name) : null,
  ]);
  const facts = { args, tool: { name: tool.name, effect: tool.effect }, ...circumstances };
  const claims = claimsOf(registry, facts);
  let judgement = await withCaution(
    work,
    applyPolicy(registry, facts, await overrunsOf(work, call.id, claims)),
    tool,
    args,
  );
  // Any that were found are read again, since one may have ended during the wait for the limits.
  if (!call.escalated && grants?.length !== 0) judgement = await withGrant(work, judgement, tool, args);

  const reserving = judgement.verdict === "approve" || judgement.verdict === "escalate" ? claims : [];
  for (const claim of reserving) await reserve(change.tx, call.id, claim);
  return { judgement, facts, hasReserved: reserving.length > 0 };
}

/** The refusal that a verdict of `block` or `revise` amounts to. An agent that keeps needing `revise` is blocked. */
export function objectionTo({ calls }: Work, call: CallRow, { verdict, reason }: Judgement): Objection | null {
  if (verdict === "block") return { refusal: "blocked", message: `policy blocks it. ${reason}` };
  if (verdict !== "revise") return null;
  const revisedTurns = new Set(
    calls.filter(({ status, turn }) => status === "revise" && turn !== call.turn).map(({ turn }) => turn),
  );
  return revisedTurns.size < LIMITS.revisionsPerDelegation
    ? { refusal: "revise", message: `policy asks you to change it. ${reason}` }
    : { refusal: "blocked", message: `policy still refuses it after ${revisedTurns.size} revisions. ${reason}` };
}
