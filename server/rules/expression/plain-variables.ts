import { parse } from "@bufbuild/cel";

export type Expr = NonNullable<ReturnType<typeof parse>["expr"]>;

function partsOf({ exprKind: node }: Expr): (Expr | undefined)[] {
  switch (node.case) {
    case "selectExpr":
      return [node.value.operand];
    case "callExpr":
      return [node.value.target, ...node.value.args];
    case "listExpr":
      return node.value.elements;
    case "comprehensionExpr":
      return [node.value.iterRange, node.value.loopStep];
    default:
      return [];
  }
}

/**
 * Rewrites `args.amount` as `dyn(args).amount`, which means the same. Otherwise the library first looks for a variable,
 * a message type and an enum named "args.amount", each time that it reads the field.
 */
export function withPlainVariables(expr: Expr): Expr {
  for (const part of partsOf(expr)) if (part) withPlainVariables(part);
  const node = expr.exprKind;
  if (node.case === "selectExpr" && node.value.operand?.exprKind.case === "identExpr") {
    node.value.operand = parse(`dyn(${node.value.operand.exprKind.value.name})`).expr;
  }
  return expr;
}
