import { Ajv, type ErrorObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import type { Problem } from "@/server/contract/errors";
import { isJsonObject, type JsonObject, jsonFault } from "@/server/contract/values";
import { withExactIntegers } from "./exact-integers";

// Nothing is coerced, defaulted or removed: what is checked is exactly what would be sent.
const OPTIONS: Options = { strict: false, strictNumbers: true, allErrors: true, logger: false, ownProperties: true };
const MOST_PROBLEMS = 10;

// A compiler keeps every schema that it sees, so each gets its own. Checking a schema is the slow part, and is shared.
const DRAFT_7 = { Compiler: Ajv, checker: new Ajv(OPTIONS) };
const DRAFT_2020 = { Compiler: Ajv2020, checker: new Ajv2020(OPTIONS) };

const validators = new WeakMap<JsonObject, ValidateFunction>();

function validatorFor(schema: JsonObject): ValidateFunction {
  let validate = validators.get(schema);
  if (!validate) {
    const { $schema, $async: _never, ...rest } = schema;
    const dialect = String($schema).includes("draft-0") ? DRAFT_7 : DRAFT_2020;
    if (!dialect.checker.validateSchema(rest)) throw new Error(dialect.checker.errorsText(undefined, { dataVar: "" }));
    validate = addFormats(new dialect.Compiler({ ...OPTIONS, validateSchema: false, meta: false })).compile(rest);
    validators.set(schema, validate);
  }
  return validate;
}

/** Why a tool's input schema cannot be used, or null when it can. */
export function schemaFault(schema: JsonObject): string | null {
  if (schema.type !== undefined && schema.type !== "object") return 'must have the type "object"';
  try {
    validatorFor(schema);
    return null;
  } catch (error) {
    return `is not a valid JSON Schema: ${(error as Error).message}`;
  }
}

function toProblem({ instancePath, keyword, params, message = "is not valid" }: ErrorObject): Problem {
  const path = ["args", ...instancePath.split("/").slice(1)];
  if (keyword === "required") return { path: [...path, params.missingProperty].join("."), message: "is required" };
  if (keyword === "additionalProperties") {
    return { path: [...path, params.additionalProperty].join("."), message: "is not an argument of this tool" };
  }
  if (keyword === "enum")
    return { path: path.join("."), message: `must be one of ${JSON.stringify(params.allowedValues)}` };
  return { path: path.join("."), message };
}

export function argumentProblems(schema: JsonObject, args: JsonObject): Problem[] {
  const validate = validatorFor(schema);
  return validate(args) ? [] : (validate.errors ?? []).slice(0, MOST_PROBLEMS).map(toProblem);
}

/** Reads what a model wrote for a call's arguments. It is never repaired: a guess could move money. */
export function readArguments(raw: string): { args: JsonObject } | { fault: string } {
  let value: unknown;
  try {
    value = JSON.parse(raw);
  } catch {
    return { fault: "is cut off or is not valid JSON" };
  }
  if (!isJsonObject(value)) return { fault: "is not a JSON object" };
  const fault =
    jsonFault(value) ?? (withExactIntegers(raw) !== raw ? "holds an integer too large to pass on exactly" : null);
  return fault ? { fault } : { args: value };
}
