import { expect, test } from "vitest";
import { readBallot } from "./ballot";

test.each([
  ["Yes.", "yes"],
  [" yes", "yes"],
  ["**YES**", "yes"],
  ['"No"!', "no"],
  ["**Vote:** no", "no"],
  ["Ｙｅｓ", "yes"],
  ["Yes\nThere is no reason to wait.", "yes"],
  ["Having weighed it up:\n\nAnswer: No", "no"],
  ["Yes. The plan is sound.", "yes"],
  ["Yes. Or rather no.", null],
  ["yes\nno", null],
  ["I cannot decide between:\n* Yes\n* No", null],
  ["No doubt about it", null],
  ["Not yes", null],
  ["yes?", null],
  ["Yes, if the tests pass", null],
  ["", null],
])("%j counts as %s", (reply, option) => {
  expect(readBallot(reply, ["yes", "no"])).toBe(option);
});

test("signs that tell options apart are kept", () => {
  expect(["c++", "C#.", "C"].map((reply) => readBallot(reply, ["C", "C++", "C#"]))).toEqual(["C++", "C#", "C"]);
  expect(["-1", "1.5", "15"].map((reply) => readBallot(reply, undefined))).toEqual(["-1", "1.5", "15"]);
});

test("with no options, an essay or a shrug is an abstention", () => {
  expect([readBallot("word ".repeat(40), undefined), readBallot("???", undefined)]).toEqual([null, null]);
});
