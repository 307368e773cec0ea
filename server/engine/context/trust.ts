import { rounded } from "@/server/rules/monitors";
import { GENERAL } from "@/server/rules/router";
import { needsReview, type TrustRecord, trustScore, withOutcome } from "@/server/rules/trust";
import type { RunChange } from "@/server/store/run-change";
import { lockTrust, saveTrust, trustRecords } from "@/server/store/trust";
import type { Work } from "./work";

/** Why the agent is not trusted to act alone in this capability, or null when it is. */
export function distrustOf({ delegation, thresholds, trustRecord: record }: Work): string | null {
  const { trust } = thresholds;
  if (!trust.enabled) return null;
  const { agent } = delegation;
  const capability = delegation.capability ?? GENERAL;
  const now = Date.now();
  if (!needsReview(record, trust, now)) return null;
  return `Trust in ${agent} for ${capability} is ${trustScore(record, trust, now).toFixed(2)}, below ${trust.reviewBelow}`;
}

export function learnFrom({ change, delegation, step, thresholds }: Work, succeeded: boolean): void {
  const { trust } = thresholds;
  if (!trust.enabled || step.call) return;
  const { id: delegationId, runId, agent, quality } = delegation;
  const capability = delegation.capability ?? GENERAL;
  // The event takes its place in the log now, and its figures when they are known.
  const changed = { agent, capability, from: 0, to: 0, samples: 0 };
  change.emit("trust.changed", changed, delegationId);
  change.atLast(`${agent} ${capability}`, async () => {
    const earlier = await lockTrust(change.tx, agent, capability);
    const now = Date.now();
    const record = withOutcome(earlier, { succeeded, quality }, trust, now);
    const [before, score] = [rounded(trustScore(earlier, trust, now)), rounded(trustScore(record, trust, now))];
    const { samples } = record;
    const outcome = { delegationId, runId, capability, succeeded, quality, at: new Date(now).toISOString() };
    saveTrust(change.tx, agent, record, { ...outcome, before, score, samples });
    Object.assign(changed, { from: before, to: score, samples });
  });
}

export async function scoreOf(change: RunChange, record: TrustRecord | undefined): Promise<number> {
  return rounded(trustScore(record, (await change.thresholds()).trust, Date.now()));
}

export async function trustIn(change: RunChange, agent: string, capability: string | null): Promise<number> {
  return scoreOf(change, (await trustRecords([agent], change.tx)).get(agent)?.get(capability ?? GENERAL));
}
