import { expect, test } from "vitest";
import { runTrial } from "../chaos/drive";

const SHORT = { seed: 1, mishaps: 0.1, seconds: 240 };
const TIME = { timeout: 300_000 };

test("runs come through a kill, a freeze and a crash of Postgres with nothing lost or repeated", TIME, async () => {
  const faults = { "kill -9": 1, "frozen for 2 s": 1, "Postgres crash": 1 };
  const trial = await runTrial({ ...SHORT, runs: 60, faults, without: [] });
  expect(trial.violations).toEqual([]);
  expect([trial.accounts.length, trial.blows.length]).toEqual([60, 3]);
  expect(Math.min(trial.droppedStreams, trial.hungTools)).toBeGreaterThan(0);
});

test("the check fails when the protections are patched out", TIME, async () => {
  const without = ["single-send", "approval", "whole-log"];
  const { violations } = await runTrial({ ...SHORT, runs: 20, mishaps: 0.2, faults: {}, without });
  expect(violations.map(({ rule }) => rule)).toEqual(
    expect.arrayContaining(["write repeated unasked", "run unapproved", "gap in a log", "wrong outcome"]),
  );
});
