import { setTimeout as sleep } from "node:timers/promises";
import type { Reason } from "@/server/contract/outcomes";
import type { Thresholds } from "@/server/contract/thresholds";
import { DRIFT_CHECK_EVERY_CHARS } from "@/server/rules/drift";
import { OFF_TOPIC, ON_TOPIC } from "@/tests/support/prose";

export type BreachCase = {
  name: string;
  reason: Reason;
  limits: Partial<Thresholds>;
  /** What the model streams before it hangs. It tells `breachAt` the moment, by its own clock, that it is in breach. */
  stream(breachAt: (time: number) => void): AsyncGenerator<string>;
};

const CHUNK_CHARS = 40;
const CHUNK_MS = 25;
export const LIMIT_SECONDS = 1;
const MAX_TOKENS = 200;
const CHARS_PER_TOKEN = 4;

const RELEVANT = `${ON_TOPIC} `.repeat(20);
const IRRELEVANT = OFF_TOPIC.join("").repeat(10);

async function* paced(text: string): AsyncGenerator<string> {
  for (let at = 0; at < text.length; at += CHUNK_CHARS) {
    await sleep(CHUNK_MS);
    yield text.slice(at, at + CHUNK_CHARS);
  }
}

/** Marks the moment just before `decisive` is written, and talks on as a model would. */
async function* breachWith(decisive: string, rest: string, breachAt: (time: number) => void): AsyncGenerator<string> {
  await sleep(CHUNK_MS);
  breachAt(Date.now());
  yield decisive;
  yield* paced(rest);
}

/** Each stays clear of the request to wrap up, which would close the connection before the limit. */
export const CASES: BreachCase[] = [
  {
    name: "idle",
    reason: "idle",
    limits: { maxIdleSeconds: LIMIT_SECONDS },
    async *stream(breachAt) {
      for await (const chunk of paced(ON_TOPIC)) {
        breachAt(Date.now() + LIMIT_SECONDS * 1000);
        yield chunk;
      }
    },
  },
  {
    name: "time",
    reason: "timeout",
    limits: { maxSeconds: LIMIT_SECONDS },
    async *stream(breachAt) {
      breachAt(Date.now() + LIMIT_SECONDS * 1000);
      yield RELEVANT.slice(0, CHUNK_CHARS);
    },
  },
  {
    name: "tokens",
    reason: "budget_exceeded",
    limits: { maxTokens: MAX_TOKENS },
    async *stream(breachAt) {
      const allowed = MAX_TOKENS * CHARS_PER_TOKEN;
      const [safe, over] = [allowed * 0.75, allowed + CHARS_PER_TOKEN];
      yield* paced(RELEVANT.slice(0, safe));
      yield* breachWith(RELEVANT.slice(safe, over), RELEVANT.slice(over), breachAt);
    },
  },
  {
    name: "drift",
    reason: "off_topic",
    limits: {},
    async *stream(breachAt) {
      // The monitor's rule is two checks in a row, so the breach is the chunk that completes the second.
      const over = 2 * DRIFT_CHECK_EVERY_CHARS;
      const safe = over - CHUNK_CHARS;
      yield* paced(IRRELEVANT.slice(0, safe));
      yield* breachWith(IRRELEVANT.slice(safe, over), IRRELEVANT.slice(over), breachAt);
    },
  },
];
