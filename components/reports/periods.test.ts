import { expect, test } from "vitest";
import { daysOf } from "./periods";

test.each([
  ["today", new Date(2028, 2, 1, 23, 59), "2028-03-01", "2028-03-01"],
  ["yesterday", new Date(2028, 2, 1, 0, 0), "2028-02-29", "2028-02-29"],
  ["7d", new Date(2028, 0, 3), "2027-12-28", "2028-01-03"],
  ["month", new Date(2028, 2, 31), "2028-03-01", "2028-03-31"],
  ["last-month", new Date(2028, 0, 31), "2027-12-01", "2027-12-31"],
] as const)("%s is in whole local days", (name, now, from, to) => {
  expect(daysOf(name, now)).toEqual({ from, to });
});
