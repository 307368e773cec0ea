import Papa from "papaparse";

/** Papa's own pattern misses a formula that has several lines, or that starts after white space. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

/** The byte-order mark makes Excel read UTF-8. */
export function csvHeader(columns: readonly string[]): string {
  return `\uFEFF${columns.join(",")}\r\n`;
}

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. Null is an empty cell. */
export function csvRows(rows: unknown[][]): string {
  return `${Papa.unparse(rows, { quotes: true, escapeFormulae: FORMULA })}\r\n`;
}
