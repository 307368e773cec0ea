import { expect, test } from "vitest";
import { mostRepeated } from "./loops";

const look = { tool: "look", args: { a: 1, b: { c: 2, d: 3 } }, result: "none" };

test("counts repeats whatever the key order and whatever lies between them", () => {
  const reordered = { ...look, args: { b: { d: 3, c: 2 }, a: 1 } };
  expect(mostRepeated([look, { ...look, tool: "other" }, reordered, look])).toEqual({ tool: "look", count: 3 });
});

test("other arguments or another result are progress", () => {
  expect(mostRepeated([look, { ...look, result: "found" }, { ...look, args: null }])?.count).toBe(1);
});

test("a call that has not come back is not counted", () => {
  expect(mostRepeated([{ ...look, result: null }])).toBeNull();
});
