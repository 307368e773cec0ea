import type { Agent } from "@/server/contract/agent";
import type { Expected, Measurement, TestResult } from "@/server/contract/agent-tests";
import { LIMITS } from "@/server/contract/limits";
import type { Failure } from "@/server/contract/outcomes";
import { hasEnded, type RunStatus } from "@/server/contract/runs";
import { BUILT_IN_TOOLS } from "@/server/contract/tool";
import { excerpt } from "@/server/contract/values";
import { takesTasks } from "./agents";
import { compilePattern, matchesPattern } from "./cost/re2";
import { Allowance } from "./cost/steps";
import type { Fault, Path } from "./fault";

const QUOTED_CHARS = 200;
/** For all of an agent's tests together: enough for the most tests, each with a long answer. */
const PATTERN_STEPS = 16 * LIMITS.judgingSteps;

/** A test task, and what its run has come to. */
export type Trial = {
  agent: string;
  capability: string;
  round: number;
  name: string;
  expect: Expected;
  agentVersion: number;
  runId: string;
  status: RunStatus;
  output: string | null;
  failure: Failure | null;
  completedAt: Date | null;
  doneBy: string | null;
  /** A person supplied or edited the output. */
  rewritten: boolean;
  called: string[];
};

function patternFaults(regex: string | undefined, path: Path): Fault[] {
  try {
    if (regex !== undefined) compilePattern(regex);
    return [];
  } catch (error) {
    return [
      {
        path,
        message: `is not a valid RE2 pattern: ${(error as Error).message.replace("error parsing regexp: ", "")}`,
      },
    ];
  }
}

export function testFaults(agent: Agent): Fault[] {
  const count = agent.capabilities.reduce((sum, { tests = [] }) => sum + tests.length, 0);
  if (count > LIMITS.testsPerAgent)
    return [{ path: ["capabilities"], message: `must hold at most ${LIMITS.testsPerAgent} tests in all` }];
  if (count > 0 && !takesTasks(agent))
    return [{ path: ["capabilities"], message: "cannot hold tests: an external agent is given no tasks" }];
  const callable = [...agent.tools, ...BUILT_IN_TOOLS];
  return agent.capabilities.flatMap(({ tests = [] }, position) =>
    tests.flatMap(({ name, expect: { regex, tools = [] } }, index) => {
      const path = ["capabilities", position, "tests", index];
      const isRepeat = tests.findIndex((test) => test.name === name) < index;
      return [
        ...(isRepeat ? [{ path: [...path, "name"], message: `"${name}" is already in this list` }] : []),
        ...patternFaults(regex, [...path, "expect", "regex"]),
        ...tools
          .filter((tool) => !callable.includes(tool))
          .map((tool) => ({ path: [...path, "expect", "tools"], message: `the agent has no tool named "${tool}"` })),
      ];
    }),
  );
}

function reasonsAgainst(trial: Trial, allowance: Allowance): string[] {
  const { agent, status, doneBy, called, failure } = trial;
  if (status === "cancelled") return ["The run was cancelled."];
  if (status === "failed") return [`The run failed. ${failure?.message ?? ""}`.trim()];
  if (trial.rewritten) return ["A person wrote or edited the answer."];
  if (doneBy !== agent) return [`${doneBy ?? "A person"} took the task over.`];
  return mismatches(trial.expect, trial.output ?? "", called, allowance);
}

/** Where an answer, and the tools that were `called` for it, fall short of a test. */
export function mismatches(
  expected: Expected,
  answer: string,
  called: string[],
  allowance = new Allowance(),
): string[] {
  const { contains, equals, regex, tools = [] } = expected;
  const output = answer.trim();
  const quoted = (text: string): string => `"${excerpt(text, QUOTED_CHARS)}"`;
  if (regex) compilePattern(regex);
  const matches = !regex || allowance.run(() => matchesPattern(output, regex));
  const mismatch = matches === undefined ? "takes too much work to check against" : "does not match";
  return [
    ...(contains && !output.includes(contains) ? [`The answer does not contain ${quoted(contains)}.`] : []),
    ...(equals && output !== equals.trim() ? [`The answer is ${quoted(output)}, not ${quoted(equals)}.`] : []),
    ...(regex && !matches ? [`The answer ${mismatch} ${quoted(regex)}.`] : []),
    ...tools.filter((tool) => !called.includes(tool)).map((tool) => `No call to ${tool} succeeded.`),
  ];
}

function resultOf(trial: Trial, allowance: Allowance): TestResult {
  const { name, runId, status: runStatus } = trial;
  if (!hasEnded(runStatus)) return { name, runId, runStatus, verdict: "pending", reasons: [] };
  const reasons = reasonsAgainst(trial, allowance);
  return { name, runId, runStatus, verdict: reasons.length === 0 ? "passed" : "failed", reasons };
}

/** For each capability that the agent still has, and whose tests have been run. */
export function measure(agent: Agent & { version: number }, latest: readonly Trial[]): Measurement[] {
  const allowance = new Allowance(PATTERN_STEPS);
  return agent.capabilities.flatMap(({ name: capability }) => {
    const trials = latest.filter((trial) => trial.agent === agent.name && trial.capability === capability);
    if (trials.length === 0) return [];
    const results = trials.map((trial) => resultOf(trial, allowance));
    const agentVersion = Math.min(...trials.map((trial) => trial.agentVersion));
    const isOver = results.every(({ verdict }) => verdict !== "pending");
    const endedAt = Math.max(...trials.map(({ completedAt }) => completedAt?.getTime() ?? 0));
    return {
      capability,
      agentVersion,
      stale: agentVersion !== agent.version,
      coverage: isOver ? results.filter(({ verdict }) => verdict === "passed").length / results.length : null,
      measuredAt: isOver ? new Date(endedAt).toISOString() : null,
      results,
    };
  });
}
