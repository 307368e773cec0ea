import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  visit,
} from "yaml";
import type { Problem } from "@/server/contract/errors";
import { INPUT_LIMITS } from "@/server/contract/input-limits";
import { LIMITS } from "@/server/contract/limits";
import { excerpt } from "@/server/contract/values";
import { bulkFault, type Path, toProblem } from "./input-faults";

export type SourceDocument = {
  value: unknown;
  /** The line of the value at `path`, or of the nearest value around it that exists. */
  lineOf: (path: Path) => number;
};

export type ReadResult = { documents: SourceDocument[]; problems: Problem[] };

class SourceFault extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** JSON's values and no others. The library's own check for repeated keys takes quadratic time. */
const YAML_OPTIONS = {
  schema: "core",
  merge: false,
  resolveKnownTags: false,
  stringKeys: true,
  uniqueKeys: false,
} as const;

/** Stops at the nesting limit, before anything recurses that deep. */
function* tokenize(source: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(source)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === "error") throw new SourceFault(token.message, token.offset);
      yield token;
    }
    if (parser.stack.length > INPUT_LIMITS.depth) {
      throw new SourceFault(`This is nested more than ${LIMITS.nestingDepth} levels deep`, parser.offset);
    }
  }
  yield* parser.end();
}

function startOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

function toValue(document: Document.Parsed): unknown {
  const error = document.errors[0] ?? document.warnings[0];
  if (error) throw new SourceFault(error.message, error.pos[0]);
  let aliases = 0;
  visit(document, {
    Alias(_key, alias) {
      if (++aliases > INPUT_LIMITS.aliases)
        throw new SourceFault(`There are more than ${INPUT_LIMITS.aliases} aliases`, startOf(alias) ?? 0);
    },
    Map(_key, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        if (seen.has(String(key))) throw new SourceFault(`The key "${key}" appears twice`, startOf(key) ?? 0);
        seen.add(String(key));
      }
    },
  });
  try {
    return document.toJS({ maxAliasCount: INPUT_LIMITS.aliases });
  } catch (cause) {
    // How the library reports an alias that has no anchor, or that expands too far.
    if (cause instanceof ReferenceError) throw new SourceFault(cause.message, document.range[0]);
    throw cause;
  }
}

function offsetOf(document: Document.Parsed, path: Path): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? document.range[0];
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    if (isMap(node)) {
      const pair = node.items.find(({ key }) => isScalar(key) && key.value === String(step));
      offset = startOf(pair?.key) ?? offset;
      node = pair?.value;
    } else if (isSeq(node)) {
      node = node.items[Number(step)];
      offset = startOf(node) ?? offset;
    } else break;
  }
  return offset;
}

function refuse(problem: Problem): ReadResult {
  return { documents: [], problems: [problem] };
}

/** Reads YAML or JSON text. Empty documents are left out. Only the first fault is reported: the rest follow from it. */
export function readDocuments(source: string): ReadResult {
  if (source.length > INPUT_LIMITS.sourceChars) {
    return refuse({ path: "", message: `The text is longer than ${INPUT_LIMITS.sourceChars} characters` });
  }
  const lines = new LineCounter();
  const documents: SourceDocument[] = [];
  try {
    for (const document of new Composer(YAML_OPTIONS).compose(tokenize(source, lines), true, source.length)) {
      const value = toValue(document);
      if (value !== null) documents.push({ value, lineOf: (path) => lines.linePos(offsetOf(document, path)).line });
    }
  } catch (error) {
    if (!(error instanceof SourceFault)) throw error;
    return refuse({ path: "", message: excerpt(error.message, 200), line: lines.linePos(error.offset).line });
  }
  const bulk = bulkFault(documents.map(({ value }) => value));
  if (!bulk) return { documents, problems: [] };
  const [index, ...path] = bulk.path;
  return refuse({ ...toProblem({ ...bulk, path }), line: documents[Number(index)]?.lineOf(path) });
}
