import type { Problem } from "./errors";
import { LIMITS } from "./limits";
import { looksLikeTable, readCsv, SEPARATOR_LINE } from "./read-items-csv";
import { type Found, filledLines, problemAt, refused } from "./read-items-found";
import { readJson, readJsonLines } from "./read-items-json";
import { type Json, jsonFault } from "./values";

export const ITEM_FORMATS = ["json", "jsonl", "csv", "lines"] as const;
export type ItemFormat = (typeof ITEM_FORMATS)[number];

/** `items` is empty whenever there are problems, so that part of a file is never run as the whole. */
export type ItemsRead = { items: Json[]; format: ItemFormat; problems: Problem[] };

function readLines(text: string): Found {
  return { rows: filledLines(text).map(({ content, line }) => ({ item: content, line })), problems: [] };
}

const READERS: Record<ItemFormat, (text: string) => Found> = {
  json: readJson,
  jsonl: readJsonLines,
  csv: readCsv,
  lines: readLines,
};

const FORMAT_BY_EXTENSION = new Map<string, ItemFormat>([
  ["jsonl", "jsonl"],
  ["ndjson", "jsonl"],
  ["csv", "csv"],
  ["tsv", "csv"],
]);

/** JSON Lines is often saved as `.json`. Its first line is a whole value, and more lines follow. */
function jsonFormatOf(text: string): ItemFormat {
  const [first, second] = filledLines(text);

  return first && second && readJsonLines(first.content).problems.length === 0 ? "jsonl" : "json";
}

/** Null for text that reads equally well as a table and as plain lines. */
function formatOf(text: string, fileName: string): ItemFormat | null {
  const extension = /\.(\w+)$/.exec(fileName)?.[1]?.toLowerCase() ?? "";
  const named = FORMAT_BY_EXTENSION.get(extension);
  if (named) return named;
  if (extension === "json" || /^\s*[[{]/.test(text)) return jsonFormatOf(text);
  if (SEPARATOR_LINE.test(text)) return "csv";
  return looksLikeTable(text) ? null : "lines";
}

function checked({ rows, problems }: Found, format: ItemFormat): ItemsRead {
  const extra = rows[LIMITS.itemsPerRun];
  const faults = extra
    ? [problemAt(extra.line, `is past the ${LIMITS.itemsPerRun} items that one run takes. Split the file.`)]
    : rows.flatMap(({ item, line }) => {
        const fault = jsonFault(item);
        return fault ? [problemAt(line, fault)] : [];
      });
  const all = problems.concat(faults).slice(0, LIMITS.problemsListed);
  if (all.length > 0) return { items: [], format, problems: all };
  if (rows.length === 0) return { items: [], format, problems: [{ path: "", message: "There are no items." }] };
  return { items: rows.map(({ item }) => item), format, problems: [] };
}

/** The items of a map_reduce run. The format is the one given, else the file name's, else the one the text shows. */
export function readItems(text: string, options: { format?: ItemFormat; fileName?: string } = {}): ItemsRead {
  if (text.length > LIMITS.bodyBytes) {
    const message = `The items are over the ${LIMITS.bodyBytes / 2 ** 20} MiB that one run takes. Split the file.`;
    return { items: [], format: options.format ?? "lines", problems: [{ path: "", message }] };
  }
  const plain = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const format = options.format ?? formatOf(plain, options.fileName ?? "");
  if (!format) {
    const message =
      "could be a table's header or an item, as every line splits alike. Choose the format: csv or lines.";
    return checked(refused(filledLines(plain)[0]?.line ?? 1, message), "lines");
  }
  return checked(plain.trim() === "" ? { rows: [], problems: [] } : READERS[format](plain), format);
}
