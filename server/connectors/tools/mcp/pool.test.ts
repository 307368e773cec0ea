import { expect, onTestFinished, test, vi } from "vitest";
import { startMcp } from "@/tests/support/mcp";
import { closeMcpConnections, lease } from "./pool";

test("a session is shared, is kept while anyone holds it, and is ended once it has been idle", async () => {
  const mcp = await startMcp("handshake");
  onTestFinished(async () => {
    vi.useRealTimers();
    await closeMcpConnections();
    await mcp.close();
  });
  const target = { url: mcp.url, headers: {} };
  const [first, second] = await Promise.all([lease(target), lease(target)]);
  await first.connection.ready;
  expect(second.connection).toBe(first.connection);

  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  first.release();
  vi.advanceTimersByTime(3_600_000);
  second.release();
  vi.advanceTimersByTime(299_000);
  const third = await lease(target);
  expect(third.connection).toBe(first.connection);
  third.release();
  vi.advanceTimersByTime(300_000);
  vi.useRealTimers();
  await expect.poll(() => mcp.requests("DELETE")).toHaveLength(1);
});
