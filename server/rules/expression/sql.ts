import { LIMITS } from "@/server/contract/limits";
import { isJsonObject, type Json, type JsonObject } from "@/server/contract/values";
import { spend } from "../cost/steps";
import { HARMLESS_FUNCTIONS } from "./harmless-sql";

type Parser = typeof import("libpg-query");

/** `tables` is null when the text does not parse. */
type SqlReading = { readOnly: boolean; tables: string[] | null };

const STEPS_PER_TOKEN = 500;
const READING_STATEMENTS = ["SelectStmt", "ExplainStmt", "VariableShowStmt"];
const UNREADABLE: SqlReading = { readOnly: false, tables: null };

let parser: Parser | undefined;
/** Several rules usually ask about the same call. */
let latest: { sql: string; reading: SqlReading } | undefined;

/** Postgres's own parser, as WebAssembly. An installation with no rule on SQL never loads it. */
export async function loadSqlParser(): Promise<void> {
  const loaded = await import("libpg-query");
  await loaded.loadModule();
  parser = loaded;
}

function fieldsOf(tree: Json): [string, Json][] {
  const fields: [string, Json][] = [];
  const pending = [tree];
  for (const node of pending) {
    if (Array.isArray(node)) for (const item of node) pending.push(item);
    if (!isJsonObject(node)) continue;
    for (const key of Object.keys(node)) {
      const value = node[key] ?? null;
      fields.push([key, value]);
      if (typeof value === "object") pending.push(value);
    }
  }
  return fields;
}

/** Empty for a name in a schema other than Postgres's own, where anyone may have defined it. */
function builtInName(parts: Json | undefined): string {
  const names = (parts as { String: { sval: string } }[]).map((part) => part.String.sval);
  return names.length === 1 || (names.length === 2 && names[0] === "pg_catalog") ? (names.at(-1) ?? "") : "";
}

function isHarmless(key: string, value: Json): boolean {
  const node: JsonObject = isJsonObject(value) ? value : {};
  switch (key) {
    case "intoClause":
    case "lockingClause":
      return false;
    case "DefElem":
      return node.defname !== "analyze";
    case "funcname":
      return HARMLESS_FUNCTIONS.has(builtInName(value));
    case "RangeTableSample":
      return HARMLESS_FUNCTIONS.has(builtInName(node.method));
    case "A_Expr":
      return builtInName(node.name) !== "";
    case "operName":
    case "useOp":
      return builtInName(value) !== "";
    default:
      return !key.endsWith("Stmt") || READING_STATEMENTS.includes(key);
  }
}

/** What every database takes for a comment, and ends in the same place: none nested, and none that MySQL runs. */
const PLAIN_COMMENT = /^(?:--(?:[ \t][^\r\n]*)?|\/\*(?![!+]|M!)(?:(?!\/\*)[\s\S])*)$/;

/** Databases disagree on odd comments and on a backslashed quote, so either can hide a statement from this parser. */
function isAmbiguous({ scanSync }: Parser, sql: string): boolean {
  if (sql.includes("\\'")) return true;
  if (!/--|\/\*/.test(sql)) return false;
  const comments = scanSync(sql).tokens.filter(({ tokenName }) => tokenName.endsWith("_COMMENT"));
  return comments.some(({ text }) => !PLAIN_COMMENT.test(text)) || (comments.length > 0 && /\r(?!\n)/.test(sql));
}

/** The parser cannot be stopped, so its work is reckoned first. It reads a run of operator signs again from each sign. */
function spendOnParsing(sql: string): void {
  spend(2000 + sql.length * 10);
  spend((sql.match(/\w+|\S/g)?.length ?? 0) * STEPS_PER_TOKEN);
  for (const [signs] of sql.matchAll(/[-+*/<>=~!@#%^&|`?]{8,}/g)) spend(signs.length ** 2 / 4);
}

function read(loaded: Parser, sql: string): SqlReading {
  if (sql.length > LIMITS.sqlChars) return UNREADABLE;
  spendOnParsing(sql);
  try {
    const statements = loaded.parseSync(sql).stmts ?? [];
    const fields = fieldsOf(statements as Json);
    const tables = fields.filter(([key]) => key === "relname").map(([, value]) => String(value));
    const readOnly =
      statements.length === 1 && fields.every(([key, value]) => isHarmless(key, value)) && !isAmbiguous(loaded, sql);
    return { readOnly, tables: [...new Set(tables)] };
  } catch {
    return UNREADABLE;
  }
}

export function readSql(sql: string): SqlReading {
  if (!parser) throw new Error("the SQL parser is not loaded");
  spend(sql.length / 8);
  if (latest?.sql !== sql) latest = { sql, reading: read(parser, sql) };
  return latest.reading;
}
