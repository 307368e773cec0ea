import { type CelInput, celList, celMap, isCelError, parse, plan } from "@bufbuild/cel";
import type { Policy, Rule } from "@/server/contract/policy";
import type { Json, JsonObject } from "@/server/contract/values";
import { environment } from "./expression/environment";
import { nameFault } from "./expression/faults";
import { loadSqlParser } from "./expression/sql";

export type Bindings = Record<string, CelInput>;
export type Condition = (bindings: Bindings) => boolean | { error: string };

export type Amount = (bindings: Bindings) => number | { error: string };

/**
 * Wrapped here, once, or the library would wrap a value each time a rule reads it. It would also give keys such as
 * `constructor` and `$typeName` a meaning of its own.
 */
function toInput(value: Json): CelInput {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return celList(value.map(toInput));
  const entries = new Map<string, CelInput>();
  for (const key of Object.keys(value)) entries.set(key, toInput(value[key] ?? null));
  return celMap(entries);
}

export function bind(facts: JsonObject): Bindings {
  // The library asks for "args.amount" before "args", and such a miss is quicker without a prototype.
  const bindings: Bindings = Object.create(null);
  for (const name of Object.keys(facts)) bindings[name] = toInput(facts[name] ?? null);
  return bindings;
}

export function sourcesOf({ rules, limits }: Policy): string[] {
  return [...rules.flatMap(({ when }) => when ?? []), ...limits.flatMap(({ sum }) => sum ?? [])];
}

/** Evaluation cannot wait, so what these policies call is loaded beforehand. */
export async function loadFunctionsFor(policies: Iterable<Policy>): Promise<void> {
  if ([...policies].flatMap(sourcesOf).some((source) => /(?<![\w.])sql\s*\./.test(source))) await loadSqlParser();
}

export function compileAmount(source: string): Amount {
  const evaluate = plan(environment, parse(source));
  return (bindings) => {
    const result = evaluate(bindings);
    if (isCelError(result)) return { error: result.message };
    const amount = typeof result === "bigint" ? Number(result) : result;
    return typeof amount === "number" && Number.isFinite(amount) ? amount : { error: "it gives no number" };
  };
}

export function compileCondition(source: string): Condition {
  const evaluate = plan(environment, parse(source));
  return (bindings) => {
    const result = evaluate(bindings);
    if (typeof result === "boolean") return result;
    return { error: isCelError(result) ? result.message : "it gives neither true nor false" };
  };
}

/** Why a rule's condition cannot be saved, or null when it can. */
export function expressionFault(source: string, on?: Rule["on"]): string | null {
  try {
    const parsed = parse(source);
    plan(environment, parsed);
    return nameFault(parsed.expr, on) ?? null;
  } catch (error) {
    if (error instanceof RangeError) return "is nested too deeply";
    return `is not valid CEL: ${(error as Error).message.replace(/^<input>:(\d+):(\d+):/, "at $1:$2,")}`;
  }
}
