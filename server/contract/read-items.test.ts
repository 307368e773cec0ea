import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "./limits";
import { readItems } from "./read-items";

const ORDERS = [
  { id: "007", note: "late, again" },
  { id: "8", note: "1,50" },
];

test.each([
  ["commas", 'id,note\n007,"late, again"\n8,"1,50"\n'],
  ["semicolons", "id;note\n007;late, again\n8;1,50"],
  ["tabs", "id\tnote\n007\tlate, again\n8\t1,50"],
  ["a separator line", "sep=;\r\nid;note\r\n007;late, again\r\n8;1,50\r\n"],
  ["a mark, blank rows and mixed line ends", "\uFEFF\nid;note\r\n;\n007;late, again\r\r8;1,50\n \n"],
  ["a space after each separator", "id; note\n007; late, again\n8; 1,50"],
  ["empty columns", "id;note ;;\n007;late, again;;\n8;1,50"],
])("reads CSV with %s, and cells stay text", (_name, text) => {
  expect(readItems(text, { fileName: "Orders.CSV" })).toEqual({ items: ORDERS, format: "csv", problems: [] });
});

test.each([
  ["json", '[\n  1,\n  {"a": [2]}\n]', [1, { a: [2] }]],
  ["jsonl", '{"a":1}\r\n\r\n{"a":2}\r\n', [{ a: 1 }, { a: 2 }]],
  ["jsonl", "[1]\n[2]", [[1], [2]]],
  ["lines", "one, two\n\n three \n", ["one, two", "three"]],
])("recognises %s", (format, text, items) => {
  expect(readItems(text)).toEqual({ items, format, problems: [] });
});

test("a format that is given settles what is ambiguous", () => {
  expect(readItems("a,b\nc,d", { format: "lines", fileName: "x.csv" }).items).toEqual(["a,b", "c,d"]);
  expect(readItems("a,b\nc,d", { format: "csv" }).items).toEqual([{ a: "c", b: "d" }]);
});

test.each([
  ["", "a,b\nc,d", 1, "csv or lines"],
  ["x.csv", "a,b;c\n1,2;3", 1, "sep=;"],
  ["x.csv", "Orders\n\nid;note\n1;a", 1, "title"],
  ["x.csv", "Orders,\nid,note\n1,a", 1, "column 2 has no name"],
  ["x.csv", 'id, note\n1, "a"', 2, "no space outside"],
  ["x.csv", "id,id\n1,2", 1, 'two columns are named "id"'],
  ["x.csv", 'id,note\n1,"two\nlines"\n2,a,b', 4, "has 3 cells"],
  ["x.csv", "sep=,\nid,note\n1", 3, "has 1 cell,"],
  ["x.csv", 'id,note\n1,"open\n2,b', 2, "not closed"],
  ["x.csv", "id,note\n1,a\nid,note", 3, "repeats the header"],
  ["x.csv", "__proto__,note\n1,a", 2, "__proto__"],
  ["x.json", "[\n1\n2]", 3, "comma expected"],
  ["x.json", '{"items": [1]}', 1, "not a list"],
  ["x.json", "[\n12345678901234567890]", 2, "would lose digits"],
  ["x.json", "[".repeat(100_000), 1, "nested"],
  ["x.jsonl", '{"a":1}\n\n{"a":1,"a":2}', 3, '"a" twice'],
  ["x.txt", "a\n".repeat(LIMITS.itemsPerRun + 1), LIMITS.itemsPerRun + 1, "Split the file"],
  ["x.json", " \n", undefined, "no items"],
])("refusal %# names the line and the cause", (fileName, text, line, cause) => {
  expect(readItems(text, { fileName })).toMatchObject({ items: [] });
  expect(readItems(text, { fileName }).problems).toEqual([{ path: "", line, message: expect.stringContaining(cause) }]);
});

test("any quoted cells come back as they were written", () => {
  const cell = fc.string({ unit: fc.constantFrom("x", ",", ";", "\t", '"', "\n", "é", " ") });
  const row = fc.record({ a: cell.map((text) => `x${text}`), b: cell }, { noNullPrototype: true });
  const quoted = (text: string): string => `"${text.replaceAll('"', '""')}"`;
  fc.assert(
    fc.property(fc.array(row, { minLength: 1 }), fc.constantFrom(",", ";", "\t"), (rows, separator) => {
      const lines = [{ a: "a", b: "b" }, ...rows].map(({ a, b }) => quoted(a) + separator + quoted(b));
      expect(readItems(lines.join("\r\n"), { format: "csv" }).items).toEqual(rows);
    }),
    { seed: 4 },
  );
});
