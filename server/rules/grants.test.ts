import { expect, test } from "vitest";
import { grantCovers } from "./grants";

const grant = {
  rules: ["r"],
  vary: ["pay"],
  args: { to: "a", pay: { amount: 10, text: "20", note: "x", parts: [5] } },
};
const covers = (pay: object, rest = {}) =>
  grantCovers(grant, { to: "a", pay: { ...grant.args.pay, ...pay }, ...rest }, ["r"]);

test("what may vary can shrink or be reworded", () => {
  expect(covers({ amount: 0, text: "19.5", note: "y", parts: [1] })).toBe(true);
});

test.each([
  { amount: 11 },
  { amount: -1 },
  { amount: "10" },
  { text: "21" },
  { text: "lots" },
  { parts: [5, 5] },
  { extra: 1 },
  { note: { a: 1 } },
])("it cannot grow or change its shape, as in %j", (pay) => expect(covers(pay)).toBe(false));

test("nothing else may differ, and no other rule is answered", () => {
  expect([covers({}, { to: "b" }), covers({}, { cc: "b" }), grantCovers(grant, grant.args, ["r", "other"])]).toEqual([
    false,
    false,
    false,
  ]);
});
