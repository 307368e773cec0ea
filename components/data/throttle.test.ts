import { afterEach, expect, test, vi } from "vitest";
import { throttle } from "./throttle";

afterEach(() => vi.useRealTimers());

test("requests during a slow read become one more read, after a longer rest", async () => {
  vi.useFakeTimers({ now: 0 });
  const began: number[] = [];
  const { request } = throttle(() => {
    began.push(Date.now());
    return new Promise((resolve) => setTimeout(resolve, 1000));
  });
  for (let count = 0; count < 50; count++) request();
  await vi.runAllTimersAsync();
  expect(began).toEqual([0, 4000]);
});
