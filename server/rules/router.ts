import type { Agent } from "@/server/contract/agent";
import type { Need, Routing } from "@/server/contract/routing";
import type { TrustSettings } from "@/server/contract/thresholds";
import { alike, type Belief, believe, drawFrom } from "./router/belief";
import { busyness, explain, type Ranked } from "./router/explain";
import { fitOf } from "./router/fit";
import { type TrustRecord, trustScore } from "./trust";

/** The capability under which trust is kept for a task that has none. */
export const GENERAL = "general";

const LEAST_FIT = 0.5;
const CANDIDATES_KEPT = 5;

export type Contender = {
  agent: Agent;
  /** Delegations that are queued or working. */
  load: number;
  /** By capability. */
  records: ReadonlyMap<string, TrustRecord>;
};

type Options = { trust: TrustSettings; now: number; random: () => number };

/** Agents with the same record share one draw, which leaves load to decide between them. */
function sharedDraws(random: () => number): (belief: Belief) => number {
  const made: { belief: Belief; draw: number }[] = [];
  return (belief) => {
    const shared = made.find((earlier) => alike(earlier.belief, belief));
    if (shared) return shared.draw;
    const draw = drawFrom(belief, random);
    made.push({ belief, draw });
    return draw;
  };
}

function bestFirst(a: Ranked, b: Ranked): number {
  return (
    Number(b.eligible) - Number(a.eligible) ||
    b.fit - a.fit ||
    (b.draw ?? 0) - (a.draw ?? 0) ||
    busyness(a) - busyness(b) ||
    (a.agent < b.agent ? -1 : 1)
  );
}

/** Null when nobody can take the task. */
export function route(
  need: Need,
  contenders: Contender[],
  { trust, now, random }: Options,
): { agent: string; routing: Routing } | null {
  const fitted = contenders.map((contender) => ({ contender, match: fitOf(need, contender.agent) }));
  const named = need.source === "named" && need.capability !== null;
  const specialists = fitted.filter(({ match }) => (named ? match.holder : match.fit >= LEAST_FIT));
  const fallback = specialists.length === 0;
  const eligible = new Set(fallback ? fitted.filter(({ contender }) => contender.agent.generalist) : specialists);
  const bestFit = Math.max(...[...eligible].map(({ match }) => match.fit));

  const capability = need.capability ?? GENERAL;
  const draw = sharedDraws(random);
  const ranked = fitted.map((entry): Ranked => {
    const { agent, load, records } = entry.contender;
    const record = records.get(capability);
    const drawn = trust.enabled && eligible.has(entry) && entry.match.fit === bestFit;
    return {
      agent: agent.name,
      scripted: agent.scripted,
      trust: trust.enabled ? trustScore(record, trust, now) : null,
      samples: record?.samples ?? 0,
      draw: drawn ? draw(believe(records, capability, trust, now)) : null,
      load,
      maxConcurrent: agent.maxConcurrent,
      eligible: eligible.has(entry),
      ...entry.match,
    };
  });

  const [winner, second] = ranked.sort(bestFirst);
  if (!winner?.eligible) return null;
  const candidates = ranked
    .slice(0, CANDIDATES_KEPT)
    .map(({ eligible, domain, complexity, ...candidate }) => candidate);
  return { agent: winner.agent, routing: { need, ...explain(need, winner, second, fallback), candidates } };
}
