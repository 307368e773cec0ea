import type { parse } from "@bufbuild/cel";
import type { Rule } from "@/server/contract/policy";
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

/** `locals` are the variables of the macros around an expression. */
type Scope = { on: Rule["on"]; locals: string[] };

function globalName(expr: Expr | undefined, { locals }: Scope): string | undefined {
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

function variableFault(name: string, { on, locals }: Scope): string | undefined {
  const variables = on === "dispatch" ? VARIABLES.filter((variable) => variable !== "tool") : VARIABLES;
  if ([...variables, ...TYPE_NAMES, ...locals].includes(name)) return undefined;
  return `"${name}" is not known here: a condition${on ? " on a dispatch" : ""} can use ${variables.join(", ")}`;
}

function firstFault(parts: (Expr | undefined)[], scope: Scope): string | undefined {
  return parts.map((part) => nameFault(part, scope)).find(Boolean);
}

function callFault(call: Call, scope: Scope): string | undefined {
  const namespace = NAMESPACES.find((name) => name === globalName(call.target, scope));
  const [name, target] = namespace ? [`${namespace}.${call.function}`] : [call.function, call.target];
  return (
    signatureFault(name, target !== undefined, call.args.length) ??
    patternFault(call) ??
    firstFault([target, ...call.args], scope)
  );
}

/** The first variable, field or function that could never be found when the expression is evaluated. */
export function nameFault(expr: Expr | undefined, scope: Scope): string | undefined {
  const node = expr?.exprKind;
  switch (node?.case) {
    case "identExpr":
      return variableFault(node.value.name, scope);
    case "selectExpr": {
      const { operand, field } = node.value;
      const owner = globalName(operand, scope) ?? "";
      const fields = FIELDS.get(owner);
      if (fields && !fields.includes(field))
        return `"${owner}.${field}" is not known: ${owner} has ${fields.join(", ")}`;
      return nameFault(operand, scope);
    }
    case "callExpr":
      return callFault(node.value, scope);
    case "listExpr":
      return firstFault(node.value.elements, scope);
    case "structExpr":
      return firstFault(
        node.value.entries.flatMap(({ keyKind, value }) =>
          keyKind.case === "mapKey" ? [keyKind.value, value] : value,
        ),
        scope,
      );
    case "comprehensionExpr": {
      const { iterRange, loopStep, iterVar, iterVar2, accuVar } = node.value;
      const locals = [...scope.locals, iterVar, iterVar2, accuVar];
      return nameFault(iterRange, scope) ?? nameFault(loopStep, { ...scope, locals });
    }
    default:
      return undefined;
  }
}
