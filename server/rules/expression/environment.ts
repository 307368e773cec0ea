import { type CelList, CelScalar, type CelValue, celEnv, celFunc, celList, isCelList, listType } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import { RE2JS } from "@bufbuild/re2";
import { domainOf, isWithin, readRecipients } from "./email";
import { numberFunctions } from "./numbers";
import { readSql } from "./sql";

const { BOOL, DYN, STRING } = CelScalar;
const LIST = listType(DYN);

const MOST_PATTERNS = 1000;
const patterns = new Map<string, RE2JS>();

/** The library would compile a pattern again for each match. */
export function compilePattern(source: string): RE2JS {
  let pattern = patterns.get(source);
  if (!pattern) {
    if (patterns.size >= MOST_PATTERNS) patterns.clear();
    pattern = RE2JS.compile(source);
    patterns.set(source, pattern);
  }
  return pattern;
}

/** Up to this length, reading a list again costs less than remembering its items. */
const SHORT_LIST = 16;
const joinedItems = new WeakMap<CelList, CelValue[]>();

/** `map` and `filter` add an item at a time, and the library's own `+` nests a level deeper for each. */
function joinLists(left: CelList, right: CelList): CelList {
  const items = (joinedItems.get(left) ?? [...left]).concat([...right]);
  const joined = celList(items);
  if (items.length > SHORT_LIST) joinedItems.set(joined, items);
  return joined;
}

function textsIn(value: CelValue): string[] {
  if (typeof value === "string") return [value];
  if (isCelList(value)) return [...value].flatMap(textsIn);
  throw new Error("expected text, or a list of texts");
}

function addressesIn(value: CelValue): string[] {
  const addresses = readRecipients(textsIn(value));
  if (!addresses) throw new Error("the recipients are not a plain list of addresses");
  return addresses;
}

function allWithin(value: CelValue, domains: CelValue): boolean {
  const addresses = readRecipients(textsIn(value)) ?? [];
  return addresses.length > 0 && addresses.every((address) => isWithin(address, textsIn(domains)));
}

function tablesIn(sql: string): string[] {
  const { tables } = readSql(sql);
  if (!tables) throw new Error("the SQL does not parse");
  return tables;
}

export const environment = celEnv({
  re2: { compile: compilePattern },
  funcs: [
    ...strings,
    ...numberFunctions,
    celFunc("_+_", [LIST, LIST], LIST, joinLists),
    celFunc("email.addresses", [DYN], LIST, addressesIn),
    celFunc("email.domains", [DYN], LIST, (value) => addressesIn(value).map(domainOf)),
    celFunc("email.allWithin", [DYN, DYN], BOOL, allWithin),
    celFunc("sql.isReadOnly", [STRING], BOOL, (sql) => readSql(sql).readOnly),
    celFunc("sql.tables", [STRING], LIST, tablesIn),
  ],
});
