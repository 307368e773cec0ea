import { type CelFunc, type CelInput, CelScalar, celEnv, celFunc, isCelError, parse, plan } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import type { Json, JsonObject } from "@/server/contract/values";

export type Bindings = Record<string, CelInput>;
export type Condition = (bindings: Bindings) => boolean | { error: string };

export type Amount = (bindings: Bindings) => number | { error: string };

type Expr = ReturnType<typeof parse>["expr"];

const VARIABLES = ["args", "tool", "agent", "chain", "run"];
const TYPE_NAMES = ["int", "uint", "double", "bool", "string", "bytes", "list", "map", "type", "null_type"];
const NAMESPACES = ["strings"];

const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  "_+_": (left, right) => left + right,
  "_-_": (left, right) => left - right,
  "_*_": (left, right) => left * right,
  "_/_": (left, right) => left / right,
  "_%_": (left, right) => left % right,
};

/** JSON numbers are doubles and CEL's literals are integers, so without these `args.amount + 1` is an error. */
function mixedArithmetic(): CelFunc[] {
  const { DOUBLE, INT } = CelScalar;
  return [
    celFunc("_%_", [DOUBLE, DOUBLE], DOUBLE, (left, right) => left % right),
    ...Object.entries(ARITHMETIC).flatMap(([name, apply]) => [
      celFunc(name, [DOUBLE, INT], DOUBLE, (left, right) => apply(left, Number(right))),
      celFunc(name, [INT, DOUBLE], DOUBLE, (left, right) => apply(Number(left), right)),
    ]),
  ];
}

const environment = celEnv({ funcs: [...strings, ...mixedArithmetic()] });

/** Objects become Maps, because the library gives keys such as `constructor` and `$typeName` a meaning of its own. */
function toInput(value: Json): CelInput {
  if (Array.isArray(value)) return value.map(toInput);
  if (value === null || typeof value !== "object") return value;
  return new Map(Object.entries(value).map(([key, item]) => [key, toInput(item)]));
}

export function bind(facts: JsonObject): Bindings {
  return Object.fromEntries(Object.entries(facts).map(([name, value]) => [name, toInput(value)]));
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
    if (isCelError(result)) return { error: result.message };
    return typeof result === "boolean" ? result : { error: "it gives neither true nor false" };
  };
}

function unknownName(expr: Expr | undefined, known: string[]): string | undefined {
  const firstIn = (parts: (Expr | undefined)[], names = known): string | undefined =>
    parts.map((part) => unknownName(part, names)).find(Boolean);
  const node = expr?.exprKind;
  switch (node?.case) {
    case "identExpr":
      return known.includes(node.value.name) ? undefined : node.value.name;
    case "selectExpr":
      return firstIn([node.value.operand]);
    case "callExpr":
      return firstIn([node.value.target, ...node.value.args]);
    case "listExpr":
      return firstIn(node.value.elements);
    case "structExpr":
      return firstIn(node.value.entries.map((entry) => entry.value));
    case "comprehensionExpr": {
      const { iterRange, loopStep, iterVar, iterVar2, accuVar } = node.value;
      return firstIn([iterRange]) ?? firstIn([loopStep], [...known, iterVar, iterVar2, accuVar]);
    }
    default:
      return undefined;
  }
}

/** Why a rule's condition cannot be saved, or null when it can. */
export function expressionFault(source: string): string | null {
  try {
    const name = unknownName(parse(source).expr, [...VARIABLES, ...TYPE_NAMES, ...NAMESPACES]);
    if (name) return `"${name}" is not known here: a condition can use ${VARIABLES.join(", ")}`;
    compileCondition(source);
    return null;
  } catch (error) {
    if (error instanceof RangeError) return "is nested too deeply";
    return `is not valid CEL: ${(error as Error).message.replace(/^<input>:(\d+):(\d+):/, "at $1:$2,")}`;
  }
}
