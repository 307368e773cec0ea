import { expect, test } from "vitest";
import type { Step } from "@/server/contract/steps";
import { ledgerOf } from "./saga-ledger";

const SPECS = [{ name: "a", action: {} }, ...["b", "c"].map((name) => ({ name, action: {}, compensation: {} }))];
const FAILED_AT_C = "action a succeeded, action b succeeded, action c failed";

test.each([
  ["action a succeeded, action b active", false, "done none none"],
  ["action a succeeded, action b succeeded, action c active", true, "final to_undo none"],
  [`${FAILED_AT_C}, compensation b active`, false, "final undoing none"],
  [`${FAILED_AT_C}, compensation b succeeded`, true, "final undone none"],
  [`${FAILED_AT_C}, compensation b failed, ruling b active`, false, "final stuck none"],
  [`${FAILED_AT_C}, compensation b failed, ruling b succeeded`, true, "final undone_by_hand none"],
  [`${FAILED_AT_C}, compensation b failed, ruling b failed`, true, "final left none"],
  [`${FAILED_AT_C}, compensation b failed, ruling b failed, action c succeeded`, false, "done done done"],
  [`${FAILED_AT_C}, compensation b succeeded, action b succeeded, action c active`, false, "done done none"],
])("%s (stopped: %s) leaves %s", (course, stopped, fates) => {
  const steps = course.split(", ").map((words) => {
    const [role, name, status] = words.split(" ");
    return { role, name, status } as Step;
  });
  expect(ledgerOf(SPECS, steps, stopped).rows.map(({ fate }) => fate)).toEqual(fates.split(" "));
});
