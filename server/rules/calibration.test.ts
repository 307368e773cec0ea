import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { limitIn, MEASURES } from "./backtest/thresholds";
import { calibrate } from "./calibration";
import { buildRegistry } from "./registry";

const coder = { kind: "Agent", name: "coder" };
const registry = buildRegistry(1, [coder]);
const amount = (max: number) => fc.integer({ min: 0, max });
const score = amount(100).map((percent) => percent / 100);
const readings = fc.record({
  seconds: amount(20_000),
  tokens: amount(1_000_000),
  turns: amount(1000),
  repeats: amount(50),
  idleSeconds: amount(2000),
  secondsWithoutProgress: amount(1000),
  tokensWithoutProgress: amount(50_000),
  drift: fc.option(score),
  quality: fc.option(score),
});
const small = { seconds: 20, tokens: 900, turns: 4, repeats: 1, idleSeconds: 2, drift: 0.1, quality: null };

test("no good run passes a limit of the draft", () => {
  const property = fc.property(fc.array(readings, { maxLength: 30, size: "max" }), (runs) => {
    const { resource, evidence } = calibrate("coder", runs, registry);
    for (const { limit, suggested, values } of evidence.limits) {
      expect(limitIn(resource, limit)).toBe(suggested);
      if (suggested !== null) expect(values.filter((value) => MEASURES[limit].passes(value, suggested))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("it takes twenty runs to tighten a limit, and scores are never tightened", () => {
  const { name: _name, description: _description, ...defaults } = DEFAULT_THRESHOLDS;
  expect(calibrate("coder", Array(19).fill(small), registry).resource).toMatchObject(defaults);
  expect(calibrate("coder", Array(20).fill(small), registry).resource).toMatchObject({
    maxIdleSeconds: 600,
    askAfter: { seconds: 300, tokens: 10_000, turns: 20 },
    maxTokens: null,
    driftMax: 0.5,
    maxRepeats: 3,
  });
});

test("a draft never takes the name of a set that others may use", () => {
  const set = (name: string) => ({ ...DEFAULT_THRESHOLDS, name });
  const nameIn = (...resources) => calibrate("coder", [], buildRegistry(1, resources)).resource.name;
  expect(nameIn(coder, set("coder"))).toBe("coder-2");
  expect(nameIn({ ...coder, thresholds: "own" }, set("own"))).toBe("own");
  expect(nameIn({ ...coder, thresholds: "own" }, { ...coder, name: "other", thresholds: "own" }, set("own"))).toBe(
    "coder",
  );
});
