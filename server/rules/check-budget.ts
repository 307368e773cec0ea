import type { Problem } from "@/server/contract/errors";
import type { RunRequest, SagaAction } from "@/server/contract/run-request";
import { tariffOf } from "./prices";
import { agentsForOpenTasks, holdersOf, type Registry, thresholdsFor, thresholdsNamed } from "./registry";

/** A compensation is left out, since it ignores the budget. */
function stepsOf(request: RunRequest, registry: Registry): SagaAction[] {
  const each = (agents: string[]): SagaAction[] => agents.map((agent) => ({ agent }));
  switch (request.pattern) {
    case "delegate":
      return [request];
    case "broadcast":
      return each(request.agents ?? holdersOf(registry, request.capability));
    case "debate":
      return [...each(request.agents), request.judge];
    case "voting":
      return each(request.agents);
    case "map_reduce":
      return [request.map, request.reduce];
    case "pipeline":
      return request.steps;
    case "saga":
      return request.steps.map(({ action }) => action).filter(({ tool }) => !tool);
  }
}

export function isUnpriced(name: string, { agents }: Registry): boolean {
  const agent = agents.get(name);
  return agent !== undefined && tariffOf(agent) === null;
}

export function unpricedProblem(path: string, names: string[]): Problem {
  const subject = `${names.join(", ")} ${names.length > 1 ? "have" : "has"} no price`;
  return {
    path,
    message: `${subject}, so a budget in dollars cannot hold. State a price, or set the budget in tokens`,
  };
}

/** Routing passes over agents that are not priced, so a routed step needs only one that is. */
export function budgetProblems(request: RunRequest, registry: Registry): Problem[] {
  if (request.budget?.usd === undefined) return [];
  const needed = stepsOf(request, registry).flatMap(({ agent, capability }) => {
    const open = (): string[] => agentsForOpenTasks(registry).map(({ name }) => name);
    const candidates = agent ? [agent] : capability ? holdersOf(registry, capability) : open();
    const usable = candidates.filter((name) => !isUnpriced(name, registry));
    const advisors = usable.flatMap((name) => {
      const { judge, reviewer } = thresholdsFor(registry, name, request.thresholds);
      return [judge, reviewer];
    });
    const classifier = agent || capability ? null : thresholdsNamed(registry, request.thresholds).classifier;
    return usable.length > 0 ? [...advisors, classifier] : candidates;
  });
  const unpriced = [...new Set(needed)].flatMap((name) => (name && isUnpriced(name, registry) ? name : []));
  return unpriced.length > 0 ? [unpricedProblem("budget.usd", unpriced)] : [];
}
