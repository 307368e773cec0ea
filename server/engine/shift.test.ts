import { afterEach, expect, test, vi } from "vitest";
import { latch } from "@/tests/support/stage";
import { Shift } from "./shift";

afterEach(() => void vi.useRealTimers());

test("a shift does the jobs that come before and after it begins, and ends with the last", async () => {
  const [first, early, late] = [latch(), latch(), latch()];
  const begun = [];
  const shift = new Shift(first);
  expect(shift.takeOn(early)).toBe(true);
  const ended = vi.fn();
  const running = shift.run((job) => begun.push(job) && job.opened).then(ended);
  expect(shift.takeOn(late)).toBe(true);
  expect(begun).toEqual([first, early, late]);

  first.open();
  early.open();
  await new Promise(setImmediate);
  expect(ended).not.toHaveBeenCalled();
  late.open();
  await running;
  expect(shift.takeOn(latch())).toBe(false);
});

test("a shift that is old, or could not begin, takes on nothing", () => {
  vi.useFakeTimers();
  const old = new Shift("first");
  vi.advanceTimersByTime(60_001);
  expect(old.takeOn("second")).toBe(false);

  const failed = new Shift("first");
  failed.takeOn("second");
  expect(failed.abandon()).toEqual(["first", "second"]);
  expect(failed.takeOn("third")).toBe(false);
});
