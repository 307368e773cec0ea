import { isJsonObject } from "@/server/contract/values";
import { misuse } from "./exit";

/** A request as far as it is put together. The server checks it. */
export type Draft = Record<string, unknown>;

export type RunFlags = {
  pattern?: string;
  agent?: string[];
  capability?: string;
  minSuccess?: number;
  judge?: string;
  rounds?: number;
  option?: string[];
  quorum?: number;
  weighting?: string;
  map?: string;
  reduce?: string;
  concurrency?: number;
  maxFailures?: number;
  priority?: number;
  thresholds?: string;
  budgetTokens?: number;
  budgetUsd?: number;
  review?: boolean;
  label?: string[];
  idempotencyKey?: string;
};

function given(fields: Draft): Draft {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** Undefined when there is nothing to change, so that the draft's own value stands. */
function amended(value: unknown, fields: Draft): Draft | undefined {
  const changes = given(fields);
  return Object.keys(changes).length > 0 ? { ...(isJsonObject(value) ? value : {}), ...changes } : undefined;
}

function labelsOf(pairs: string[] = []): Draft {
  return Object.fromEntries(
    pairs.map((pair) => {
      const at = pair.indexOf("=");
      if (at < 1) throw misuse(`--label takes KEY=VALUE, not "${pair}".`);
      return [pair.slice(0, at), pair.slice(at + 1)];
    }),
  );
}

function onlyAgent(agents: string[] = []): string | undefined {
  if (agents.length > 1) throw misuse("Several agents need --pattern broadcast, debate, pipeline or voting.");
  return agents[0];
}

/** Where `--agent` and `--capability` go depends on the pattern. */
function workersOf(pattern: unknown, draft: Draft, { agent, capability, map, reduce }: RunFlags): Draft {
  const tasks = { map: amended(draft.map, { task: map }), reduce: amended(draft.reduce, { task: reduce }) };
  switch (pattern) {
    case "broadcast":
    case "debate":
    case "voting":
      return { ...tasks, agents: agent, capability };
    case "pipeline":
      if (agent && draft.steps) throw misuse("--agent would replace the steps that this pipeline already has.");
      return { ...tasks, steps: agent?.map((name) => ({ agent: name })), capability };
    case "map_reduce": {
      const worker = { agent: onlyAgent(agent), capability };
      return {
        map: amended(draft.map, { ...worker, task: map }) ?? (draft.map ? undefined : {}),
        reduce: amended(draft.reduce, { ...worker, task: reduce }) ?? (draft.reduce ? undefined : {}),
      };
    }
    default:
      return { ...tasks, agent: onlyAgent(agent), capability };
  }
}

/** The fields that the command line sets over a draft. One that does not suit the pattern is sent, to be refused. */
export function overridesOf(draft: Draft, flags: RunFlags, task?: string, items?: unknown[]): Draft {
  const { minSuccess, rounds, quorum, weighting, concurrency, maxFailures, priority, thresholds, idempotencyKey } =
    flags;
  const pattern = flags.pattern ?? (items && !draft.pattern ? "map_reduce" : undefined);
  return given({
    pattern,
    task,
    items,
    minSuccess,
    rounds,
    quorum,
    weighting,
    concurrency,
    maxFailures,
    priority,
    thresholds,
    idempotencyKey,
    ...workersOf(pattern ?? draft.pattern, draft, flags),
    judge: amended(draft.judge, { agent: flags.judge }),
    options: flags.option,
    budget: amended(draft.budget, { tokens: flags.budgetTokens, usd: flags.budgetUsd }),
    review: flags.review ? "always" : undefined,
    labels: amended(draft.labels, labelsOf(flags.label)),
  });
}
