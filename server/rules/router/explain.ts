import type { Candidate, Need } from "@/server/contract/routing";
import type { Fit } from "./fit";

export type Ranked = Candidate & Fit & { eligible: boolean };

const list = new Intl.ListFormat("en-GB");

export function busyness({ load, maxConcurrent }: Candidate): number {
  return load / maxConcurrent;
}

function loadOf({ load, maxConcurrent }: Candidate): string {
  return `${load} of ${maxConcurrent}`;
}

function trustOf({ trust, samples }: Candidate): string {
  if (trust === null || samples === 0) return "no history";
  return `${trust.toFixed(2)} over ${samples} ${samples === 1 ? "task" : "tasks"}`;
}

function qualification(need: Need, winner: Ranked, fallback: boolean): string {
  if (fallback) return `${winner.agent} is a generalist.`;
  const merits = [
    winner.holder && `holds "${need.capability}"`,
    winner.domain && `covers the domain "${need.domain}"`,
    winner.complexity && `is rated for ${need.complexity} complexity`,
  ].filter((merit) => merit !== false);
  return `${winner.agent} ${list.format(merits)} (fit ${winner.fit.toFixed(1)}).`;
}

function shortfall(need: Need, winner: Ranked, second: Ranked): string {
  if (winner.holder && !second.holder) return `does not hold "${need.capability}"`;
  if (winner.domain && !second.domain) return `does not cover the domain "${need.domain}"`;
  return `is not rated for ${need.complexity} complexity`;
}

/** What settled it, said once of the winner and once of the runner-up. */
function contest(need: Need, winner: Ranked, second: Ranked, fallback: boolean): { won: string; lost: string } {
  if (fallback && !second.eligible) return { won: "It is the only one available.", lost: "is not a generalist" };
  if (second.fit < winner.fit) {
    const fits = `fit ${second.fit.toFixed(1)} against ${winner.fit.toFixed(1)}`;
    return { won: "No other agent fits as well.", lost: `${shortfall(need, winner, second)} (${fits})` };
  }
  if (winner.draw !== second.draw) {
    const trusts = `${trustOf(second)} against ${trustOf(winner)}`;
    if ((winner.trust ?? 0) > (second.trust ?? 0)) {
      return {
        won: `Among equal fits it won on trust (${trustOf(winner)}).`,
        lost: `fits as well but is less trusted (${trusts})`,
      };
    }
    return {
      won: `Among equal fits it won the draw, which gives a turn to an agent that may be better than its trust shows (${trustOf(winner)}).`,
      lost: `fits as well and is no less trusted (${trusts}), but lost the draw`,
    };
  }
  if (busyness(winner) < busyness(second)) {
    return {
      won: `Among equals it is the least busy (${loadOf(winner)}).`,
      lost: `is its equal but busier (${loadOf(second)} against ${loadOf(winner)})`,
    };
  }
  return { won: "Among equals it comes first by name.", lost: "is its equal and as busy, but comes later by name" };
}

function warningFor(need: Need, winner: Ranked, fallback: boolean): string | null {
  if (winner.holder) return null;
  const gap =
    need.capability === null ? "No capability matches this task" : `No available agent holds "${need.capability}"`;
  if (fallback) return `${gap}, so it went to the generalist ${winner.agent}.`;
  return need.capability === null ? null : `${gap}, so it went to ${winner.agent}, which covers the same domain.`;
}

export function explain(
  need: Need,
  winner: Ranked,
  second: Ranked | undefined,
  fallback: boolean,
): { reason: string; warning: string | null; runnerUp: { agent: string; reason: string } | null } {
  const qualifies = qualification(need, winner, fallback);
  const warning = warningFor(need, winner, fallback);
  if (!second) return { reason: `${qualifies} No other agent is available.`, warning, runnerUp: null };
  const { won, lost } = contest(need, winner, second, fallback);
  return {
    reason: `${qualifies} ${won}`,
    warning,
    runnerUp: { agent: second.agent, reason: `${second.agent} ${lost}.` },
  };
}
