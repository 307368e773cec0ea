import type { Problem } from "./errors";
import type { Json } from "./values";

/** What the reader of one format found in a text. */
export type Found = { rows: { item: Json; line: number }[]; problems: Problem[] };

export function problemAt(line: number, message: string): Problem {
  return { path: "", line, message };
}

export function refused(line: number, message: string): Found {
  return { rows: [], problems: [problemAt(line, message)] };
}

export function filledLines(text: string): { content: string; line: number }[] {
  return text
    .split("\n")
    .map((content, index) => ({ content: content.trim(), line: index + 1 }))
    .filter(({ content }) => content !== "");
}
