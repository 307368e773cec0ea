import { expect, test } from "vitest";
import type { RunEvent } from "@/server/contract/events";
import { foldMonitors, readingsAt } from "./fold-monitors";

type Logged = [seconds: number, type: string, data?: object];

function clocks(now: number, ...log: Logged[]) {
  const events = log.map(([seconds, type, data]) => ({ at: new Date(seconds * 1000).toISOString(), type, data }));
  const { seconds, idleSeconds } = readingsAt(foldMonitors(events as RunEvent[]), now * 1000);
  return { seconds, idleSeconds };
}

const FIRST_TURN: Logged[] = [
  [10, "turn.started"],
  [13, "turn.completed"],
  [13, "monitor.measured", { seconds: 3, idleSeconds: 1 }],
];

test("both clocks run when the agent sends nothing, and text restarts only the idle one", () => {
  expect(clocks(17, [10, "turn.started"])).toEqual({ seconds: 7, idleSeconds: 7 });
  expect(clocks(17, [10, "turn.started"], [15, "turn.streamed"])).toEqual({ seconds: 7, idleSeconds: 2 });
});

test("both stand still during a wait, which is not counted afterwards", () => {
  expect(clocks(900, ...FIRST_TURN)).toEqual({ seconds: 3, idleSeconds: 1 });
  expect(clocks(902, ...FIRST_TURN, [900, "turn.started"])).toEqual({ seconds: 5, idleSeconds: 2 });
});

test("a tool call is working time but not silence", () => {
  expect(clocks(24, ...FIRST_TURN, [20, "call.started"])).toEqual({ seconds: 7, idleSeconds: 1 });
  expect(clocks(99, ...FIRST_TURN, [20, "call.started"], [22, "call.succeeded"]).seconds).toBe(5);
});

test("backing off during an outage is neither", () => {
  expect(clocks(14, [10, "turn.started"], [11, "turn.retried", { delayMs: 5000 }])).toEqual({
    seconds: 0,
    idleSeconds: 0,
  });
});

test("a measurement of an earlier release reads as no time or tokens without progress", () => {
  const old = { at: new Date(0).toISOString(), type: "monitor.measured", data: { seconds: 3, tokens: 40 } };
  expect(foldMonitors([old as RunEvent]).readings).toMatchObject({
    tokens: 40,
    secondsWithoutProgress: 0,
    tokensWithoutProgress: 0,
  });
});
