import { agentSchema } from "@/server/contract/agent";
import type { Need } from "@/server/contract/routing";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { route } from "@/server/rules/router";
import { type TrustRecord, withOutcome } from "@/server/rules/trust";
import type { Matrix } from "./data";
import { type Figure, mean } from "./figures";
import { seededRandom, shuffled } from "./random";

const SHUFFLES = 20;
const MS_BETWEEN_TASKS = 60_000;

/** The percentage solved when the router learns only how the agent that it chose has done. */
function solvedByRouting({ agents, tasks }: Matrix, seed: string): number {
  const { trust } = DEFAULT_THRESHOLDS;
  const random = seededRandom(seed);
  const capabilities = [...new Set(tasks.map(({ category }) => category))].map((name) => ({ name }));
  const connector = { type: "openai", baseUrl: "http://127.0.0.1/v1", model: "recorded" };
  // Ties go by name, so the names are dealt anew each time: the file lists the best model first.
  const contenders = shuffled([...agents.keys()], random).map((column, place) => ({
    column,
    agent: agentSchema.parse({ kind: "Agent", name: `agent-${place}`, connector, capabilities }),
    load: 0,
    records: new Map<string, TrustRecord>(),
  }));

  const outcomes = shuffled(tasks, random).map(({ category, gold, answers }, turn) => {
    const now = turn * MS_BETWEEN_TASKS;
    const need: Need = { capability: category, domain: null, complexity: null, source: "named" };
    const choice = route(need, contenders, { trust, now, random });
    const chosen = contenders.find(({ agent }) => agent.name === choice?.agent);
    if (!chosen) return 0;
    const succeeded = answers[chosen.column] === gold;
    chosen.records.set(category, withOutcome(chosen.records.get(category), { succeeded, quality: null }, trust, now));
    return Number(succeeded);
  });
  return 100 * mean(outcomes);
}

export function measureRouting(matrix: Matrix): Figure[] {
  const { agents, tasks } = matrix;
  const alone = agents.map(
    (_, column) => 100 * mean(tasks.map(({ gold, answers }) => Number(answers[column] === gold))),
  );
  const best = Math.max(...alone);
  const routed = Array.from({ length: SHUFFLES }, (_, shuffle) => solvedByRouting(matrix, `shuffle ${shuffle}`));
  return [
    { name: "solved by an agent picked at random", value: mean(alone), cases: tasks.length },
    { name: "solved by the best model in hindsight", value: best },
    { name: `solved by routing, mean of ${SHUFFLES} shuffles`, value: mean(routed) },
    { name: "solved by routing, worst shuffle", value: Math.min(...routed) },
    { name: "points behind the best model", value: best - mean(routed), target: { atMost: 3 } },
  ];
}
