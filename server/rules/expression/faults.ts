import type { parse } from "@bufbuild/cel";
import { suggestion } from "../input-faults";
import { compilePattern, environment } from "./environment";

type Expr = NonNullable<ReturnType<typeof parse>["expr"]>;
type Call = Extract<Expr["exprKind"], { case: "callExpr" }>["value"];

const FIELDS = new Map([
  ["tool", ["name", "effect"]],
  ["agent", ["name", "scopes", "capability", "trust"]],
  ["run", ["id", "pattern", "labels", "tokens", "usd", "calls"]],
]);
const VARIABLES = ["args", "tool", "agent", "chain", "run"];
const TYPE_NAMES = ["int", "uint", "double", "bool", "string", "bytes", "list", "map", "type", "null_type"];
const NAMESPACES = ["strings", "sql", "email"];

/** `locals` are the variables of the macros around it. */
function globalName(expr: Expr | undefined, locals: string[]): string | undefined {
  const node = expr?.exprKind;
  return node?.case === "identExpr" && !locals.includes(node.value.name) ? node.value.name : undefined;
}

function signatureFault(name: string, isMethod: boolean, count: number): string | undefined {
  // The parser writes operators and macros as calls with such names.
  if (/^[@!-]|^_.*_\]?$/.test(name) && !/^\w+$/.test(name)) return undefined;
  const overloads = [...(environment.funcs.find(name) ?? [])];
  if (overloads.length === 0) {
    const names = [...environment.funcs].map((func) => func.name);
    return `there is no function named "${name}"${suggestion(name, names)}`;
  }
  if (overloads.some((func) => Boolean(func.target) === isMethod && func.arguments.length === count)) return undefined;
  const forms = overloads.map(
    (func) => `${func.target ? "x." : ""}${name}(${[..."abc"].slice(0, func.arguments.length).join(", ")})`,
  );
  return `"${name}" is called as ${[...new Set(forms)].join(" or ")}`;
}

function patternFault({ function: name, args }: Call): string | undefined {
  const node = args[0]?.exprKind;
  if (name !== "matches" || node?.case !== "constExpr" || node.value.constantKind.case !== "stringValue") return;
  try {
    compilePattern(node.value.constantKind.value);
  } catch (error) {
    return `has a pattern that is not valid: ${(error as Error).message}`;
  }
}

function firstFault(parts: (Expr | undefined)[], locals: string[]): string | undefined {
  return parts.map((part) => nameFault(part, locals)).find(Boolean);
}

function callFault(call: Call, locals: string[]): string | undefined {
  const namespace = NAMESPACES.find((name) => name === globalName(call.target, locals));
  const [name, target] = namespace ? [`${namespace}.${call.function}`] : [call.function, call.target];
  return (
    signatureFault(name, target !== undefined, call.args.length) ??
    patternFault(call) ??
    firstFault([target, ...call.args], locals)
  );
}

/** The first variable, field or function that could never be found when the expression is evaluated. */
export function nameFault(expr: Expr | undefined, locals: string[] = []): string | undefined {
  const node = expr?.exprKind;
  switch (node?.case) {
    case "identExpr":
      return [...VARIABLES, ...TYPE_NAMES, ...locals].includes(node.value.name)
        ? undefined
        : `"${node.value.name}" is not known here: a condition can use ${VARIABLES.join(", ")}`;
    case "selectExpr": {
      const { operand, field } = node.value;
      const owner = globalName(operand, locals) ?? "";
      const fields = FIELDS.get(owner);
      if (fields && !fields.includes(field))
        return `"${owner}.${field}" is not known: ${owner} has ${fields.join(", ")}`;
      return nameFault(operand, locals);
    }
    case "callExpr":
      return callFault(node.value, locals);
    case "listExpr":
      return firstFault(node.value.elements, locals);
    case "structExpr":
      return firstFault(
        node.value.entries.flatMap(({ keyKind, value }) =>
          keyKind.case === "mapKey" ? [keyKind.value, value] : value,
        ),
        locals,
      );
    case "comprehensionExpr": {
      const { iterRange, loopStep, iterVar, iterVar2, accuVar } = node.value;
      return nameFault(iterRange, locals) ?? nameFault(loopStep, [...locals, iterVar, iterVar2, accuVar]);
    }
    default:
      return undefined;
  }
}
