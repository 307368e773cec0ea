import type { Feedback } from "@/server/contract/feedback";
import type { Usage } from "@/server/contract/outcomes";
import { excerpt } from "@/server/contract/values";
import { note, oneLine, print } from "./terminal";

type Cell = string | number | null | undefined;

const CELL_CHARS = 60;

export function printTable<Row>(rows: Row[], columns: Record<string, (row: Row) => Cell>, whenEmpty: string): void {
  if (rows.length === 0) {
    note(whenEmpty);
    return;
  }
  const headings = Object.keys(columns).map((heading) => heading.toUpperCase());
  const cells = rows.map((row) =>
    Object.values(columns).map((cellOf) => excerpt(oneLine(String(cellOf(row) ?? "")), CELL_CHARS) || "-"),
  );
  const widths = headings.map((heading, column) =>
    cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), heading.length),
  );
  const lines = [headings, ...cells].map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
  print(lines.map((line) => line.join("  ").trimEnd()).join("\n"));
}

/** Nothing is cut. Facts with no value are left out. */
export function printFacts(facts: Record<string, Cell>): void {
  const known = Object.entries(facts).filter(([, value]) => (value ?? "") !== "");
  const width = Math.max(...known.map(([name]) => name.length)) + 2;
  for (const [name, value] of known) {
    print(name.padEnd(width) + String(value).replaceAll("\n", `\n${" ".repeat(width)}`));
  }
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function agentLabel(name: string | null, scripted: boolean): string | null {
  return name && scripted ? `${name} (scripted)` : name;
}

function costLabel({ usd, unpriced }: Usage): string | null {
  if (usd === 0) return unpriced ? "not priced" : null;
  return `${unpriced ? "at least " : ""}$${usd.toFixed(4)}`;
}

export function usageLabel(usage: Usage): string {
  const { inputTokens, cachedInputTokens, outputTokens, estimated } = usage;
  const tokens = `${estimated ? "about " : ""}${counted(inputTokens + outputTokens, "token")}`;
  const cached = cachedInputTokens > 0 && `${cachedInputTokens.toLocaleString("en")} of them cached`;
  return [tokens, cached, costLabel(usage)].filter(Boolean).join(", ");
}

export const PARTIAL_OUTPUT = "The output is partial: an answer was cut short, or was wrapped up at a limit.";

export function feedbackLabel({ ok, by, comment }: Omit<Feedback, "at">): string {
  return `${by.name} marked it as ${ok ? "good" : "bad"}${comment ? `: ${comment}` : ""}`;
}

export function timeLabel(time: string | null): string | null {
  return time && `${time.slice(0, 10)} ${time.slice(11, 19)}Z`;
}
