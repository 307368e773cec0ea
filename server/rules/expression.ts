import { type CelResult, isCelError, parse, plan } from "@bufbuild/cel";
import type { Policy, Rule } from "@/server/contract/policy";
import { excerpt } from "@/server/contract/values";
import { Allowance, spend, TOO_COSTLY } from "./cost/steps";
import type { Bindings } from "./expression/bindings";
import { environment } from "./expression/environment";
import { nameFault } from "./expression/faults";
import { countMacros } from "./expression/macros";
import { loadSqlParser } from "./expression/sql";

/** An error may quote an argument. */
const ERROR_CHARS = 500;

/** `value` is what an expression gave in spite of a fault that would now keep it from being saved. */
export type Unsure<Value> = { error: string; value?: Value };

type Evaluate<Value> = (bindings: Bindings, allowance?: Allowance) => Value | Unsure<Value>;
export type Condition = Evaluate<boolean>;
export type Amount = Evaluate<number>;

function sourcesOf({ rules, limits }: Policy): string[] {
  return [...rules.flatMap(({ when }) => when ?? []), ...limits.flatMap(({ sum }) => sum ?? [])];
}

/** Evaluation cannot wait, so what these policies call is loaded beforehand. */
export async function loadFunctionsFor(policies: Iterable<Policy>): Promise<void> {
  if ([...policies].flatMap(sourcesOf).some((source) => /(?<![\w.])sql\s*\./.test(source))) await loadSqlParser();
}

function compile<Value extends boolean | number>(
  source: string,
  on: Rule["on"],
  read: (result: CelResult) => Value | Unsure<Value>,
): Evaluate<Value> {
  const parsed = parse(source);
  // An earlier release may have stored it. Such a field is never there, so the rule would go unheeded without a word.
  const fault = nameFault(parsed.expr, on);
  const steps = countMacros(parsed.expr);
  const planned = plan(environment, parsed);

  function evaluate(bindings: Bindings): CelResult {
    spend(steps);
    // The library makes an Error for each item that lacks a field, and a stack trace would be most of that work.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    try {
      return planned(bindings);
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  }

  return (bindings, allowance = new Allowance()) => {
    const result = allowance.run(() => evaluate(bindings));
    if (result === undefined) return { error: fault ?? TOO_COSTLY };
    const value = isCelError(result) ? { error: excerpt(result.message, ERROR_CHARS) } : read(result);
    if (!fault) return value;
    return typeof value === "object" ? { error: fault } : { error: fault, value };
  };
}

export function compileAmount(source: string): Amount {
  return compile<number>(source, undefined, (result) => {
    const amount = typeof result === "bigint" ? Number(result) : result;
    return typeof amount === "number" && Number.isFinite(amount) ? amount : { error: "it gives no number" };
  });
}

export function compileCondition(source: string, on?: Rule["on"]): Condition {
  return compile<boolean>(source, on, (result) =>
    typeof result === "boolean" ? result : { error: "it gives neither true nor false" },
  );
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
