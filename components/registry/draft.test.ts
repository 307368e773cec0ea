import { expect, test } from "vitest";
import { differences, rebase, withValue } from "./draft";

test("a change keeps every other key, and a key may hold a dot", () => {
  const schema = { properties: { "a.b": { type: "string", format: "email" } }, $defs: { x: true } };
  expect(withValue(schema, ["properties", "a.b", "type"], "number")).toEqual({
    properties: { "a.b": { type: "number", format: "email" } },
    $defs: { x: true },
  });
  expect(withValue({ list: [1, 2, 3] }, ["list", 1], undefined)).toEqual({ list: [1, 3] });
});

test("named items are compared by name, and a new order still shows", () => {
  const [a, b] = [
    { name: "a", n: 1 },
    { name: "b", n: 2 },
  ];
  expect(differences([a, b], [b], true)).toEqual([{ path: ["a"], before: a, after: undefined }]);
  expect(differences([a, b], [b, a], true)).toHaveLength(1);
});

test("rebasing keeps both sides' edits and names those that clash", () => {
  const base = { a: 1, b: 1, c: 1, d: 1, nested: { x: 1, y: 1 } };
  const mine = { a: 2, b: 1, c: 2, nested: { x: 2, y: 1 } };
  const theirs = { a: 1, b: 3, c: 3, d: 1, nested: { x: 1, y: 3 } };
  expect(rebase(base, mine, theirs)).toEqual({
    merged: { a: 2, b: 3, c: 2, nested: { x: 2, y: 3 } },
    overridden: ["c"],
  });
});
