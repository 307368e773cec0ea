import { expect, test } from "vitest";
import { describeGrant } from "./grant-words";

test("a grant's sentence tells fixed arguments, bounded numbers and free ones apart", () => {
  const args = { order: "1042", amount: 500, change: -3, note: "late" };
  expect(describeGrant({ agent: "clerk", tool: "refund", args, vary: ["amount", "change", "note"] })).toContain(
    'clerk may call refund with order exactly "1042", amount from 0 to 500, change from -3 to 0 and any note,',
  );
  expect(describeGrant({ agent: "clerk", tool: "ping", args: {}, vary: [] })).toContain("with no arguments,");
});
