import { type Cell, type ReportSection, sectionsOf } from "@/server/contract/report-sections";
import type { Report } from "@/server/contract/reports";

const BREAKS_A_LINE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu;
/** Markup, and what would start a link. An underscore inside a word marks nothing. */
const MARKUP = /[\\`*[\]<>|&~$@]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi;

/** Safe anywhere but at the start of a line, where only our own words stand. */
function escaped(text: Cell): string {
  return (text ?? "").replace(BREAKS_A_LINE, " ").replace(MARKUP, "\\$&");
}

function line(cells: string[]): string {
  return `| ${cells.join(" | ")} |`;
}

function blocksOf({ title, facts, table, note }: ReportSection): string[] {
  const known = Object.entries(facts ?? {}).filter(([, value]) => value !== null);
  const grid = table && [table.head, table.head.map(() => "---"), ...table.rows.map((row) => row.map(escaped))];
  return [
    `## ${title}`,
    known.map(([name, value]) => `- **${name}:** ${escaped(value)}`).join("\n"),
    table?.rows.length === 0 ? "None." : grid?.map(line).join("\n"),
    note,
  ].flatMap((block) => block || []);
}

export function reportMarkdown(report: Report): string {
  return `${["# Watchbill report", ...sectionsOf(report).flatMap(blocksOf)].join("\n\n")}\n`;
}
