import { createContext, Script } from "node:vm";
import { RE2JS } from "@bufbuild/re2";
import { LRUCache } from "lru-cache";
import { giveUp, STEPS_PER_MS, spend, stepsLeft } from "./steps";

// RE2 takes time in proportion to the text, but from 5 ns to over 100 µs a character, by the pattern and by what it has
// cached. It counts nothing, so this is the one kind of work that is charged by the clock.

/** For one character and one instruction of a pattern, when nothing is cached. */
const WORST_STEPS = 40;
/** Starting the timer's thread costs more than most matches, so work that cannot take longer than this has none. */
const UNTIMED_STEPS = 20 * STEPS_PER_MS;
const MOST_STALLS = 3;

const written = new LRUCache<string, RE2JS>({ max: 5000 });
/** Patterns that were put together from a call's arguments. They must not push out those that rules spell out. */
const computed = new LRUCache<string, RE2JS>({ max: 20 });

const timer = { context: createContext(), script: new Script("task()") };

/** Charges the processor time that the task takes, and stops it when the steps run out. */
function timed<Result>(task: () => Result): Result {
  if (stepsLeft() === Infinity) return task();
  for (let stalls = 0; stalls <= MOST_STALLS; stalls++) {
    const [began, usage] = [performance.now(), process.cpuUsage()];
    // On a busy machine the process gets only a part of the time that passes.
    const timeout = Math.ceil((Math.max(1, stepsLeft()) / STEPS_PER_MS) * (1 + stalls));
    try {
      timer.context.task = task;
      return timer.script.runInContext(timer.context, { timeout });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    } finally {
      timer.context.task = undefined;
      const { user, system } = process.cpuUsage(usage);
      spend(Math.min(performance.now() - began, (user + system) / 1000) * STEPS_PER_MS);
    }
  }
  return giveUp();
}

/** For a pattern that a rule or a test spells out. It throws if the pattern is not valid. */
export function compilePattern(source: string): RE2JS {
  const pattern = written.get(source) ?? RE2JS.compile(source);
  written.set(source, pattern);
  return pattern;
}

export function matchesPattern(text: string, source: string): boolean {
  spend(10 + source.length / 8);
  const cache = written.has(source) ? written : computed;
  let pattern = cache.get(source);
  const worst = pattern ? (text.length + 1) * pattern.re2().prog.numInst() * WORST_STEPS : Infinity;
  if (!pattern || worst > UNTIMED_STEPS) {
    // A match that is stopped may leave the pattern's automaton half written, so only one that ended is kept.
    cache.delete(source);
    const [found, intact] = timed(() => {
      const compiled = pattern ?? RE2JS.compile(source);
      pattern = undefined;
      return [compiled.test(text), compiled] as const;
    });
    cache.set(source, intact);
    return found;
  }
  const began = performance.now();
  const found = pattern.test(text);
  // Any longer was a stall.
  spend(Math.min(worst, (performance.now() - began) * STEPS_PER_MS));
  return found;
}
