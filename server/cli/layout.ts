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

export function usageLabel({ inputTokens, outputTokens, usd, estimated }: Usage): string {
  const cost = usd > 0 ? `, $${usd.toFixed(4)}` : "";
  return `${estimated ? "about " : ""}${counted(inputTokens + outputTokens, "token")}${cost}`;
}

export function timeLabel(time: string | null): string | null {
  return time && `${time.slice(0, 10)} ${time.slice(11, 19)}Z`;
}
