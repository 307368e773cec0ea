import { rounded } from "@/server/rules/monitors";
import { GENERAL } from "@/server/rules/router";
import { needsReview, type TrustRecord, trustScore, withOutcome } from "@/server/rules/trust";
import type { RunChange } from "@/server/store/run-change";
import { lockTrust, saveTrust, trustRecords } from "@/server/store/trust";
import type { Work } from "../work/work";

/** One call is judged twice in a change, and each judging asks twice. */
const readIn = new WeakMap<RunChange, Map<string, Map<string, TrustRecord>>>();

async function recordOf(change: RunChange, agent: string, capability: string | null): Promise<TrustRecord | undefined> {
  if (!readIn.get(change)?.has(agent)) readIn.set(change, await trustRecords([agent], change.tx));
  return readIn
    .get(change)
    ?.get(agent)
    ?.get(capability ?? GENERAL);
}

/** Why the agent is not trusted to act alone in this capability, or null when it is. */
export async function distrustOf({ change, delegation, thresholds }: Work): Promise<string | null> {
  const { trust } = thresholds;
  if (!trust.enabled) return null;
  const { agent } = delegation;
  const capability = delegation.capability ?? GENERAL;
  const record = await recordOf(change, agent, capability);
  const now = Date.now();
  if (!needsReview(record, trust, now)) return null;
  return `Trust in ${agent} for ${capability} is ${trustScore(record, trust, now).toFixed(2)}, below ${trust.reviewBelow}`;
}

export async function learnFrom({ change, delegation, step, thresholds }: Work, succeeded: boolean): Promise<void> {
  const { trust } = thresholds;
  if (!trust.enabled || step.call) return;
  const { id: delegationId, runId, agent, quality } = delegation;
  const capability = delegation.capability ?? GENERAL;
  readIn.delete(change);
  const earlier = await lockTrust(change.tx, agent, capability);
  const now = Date.now();
  const record = withOutcome(earlier, { succeeded, quality }, trust, now);
  const [before, score] = [rounded(trustScore(earlier, trust, now)), rounded(trustScore(record, trust, now))];
  const { samples } = record;
  const at = new Date(now).toISOString();
  await saveTrust(change.tx, agent, record, {
    delegationId,
    runId,
    capability,
    succeeded,
    quality,
    before,
    score,
    samples,
    at,
  });
  change.emit("trust.changed", { agent, capability, from: before, to: score, samples }, delegationId);
}

export async function trustIn(change: RunChange, agent: string, capability: string | null): Promise<number> {
  const record = await recordOf(change, agent, capability);
  return rounded(trustScore(record, (await change.thresholds()).trust, Date.now()));
}
