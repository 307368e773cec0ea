import { expect, onTestFinished, test } from "vitest";
import { startA2aAgent } from "@/tests/support/a2a";
import { routeSamplesTo, SAMPLE_ORIGIN } from "../../http/sample-address";
import { discover } from "./discover";

test("a host that only the card names is called without credentials, or not at all", async () => {
  const other = await startA2aAgent(() => [], { version: "0.3" });
  const far = await startA2aAgent(() => [], { version: "0.3", card: () => ({ url: `${SAMPLE_ORIGIN}/rpc` }) });
  // This gives the other agent a public-looking name that still leads to loopback.
  routeSamplesTo(other.url);
  onTestFinished(async () => {
    routeSamplesTo(null);
    await Promise.all([far.close(), other.close()]);
  });
  const connector = { type: "a2a", url: far.url } as const;
  const { signal } = new AbortController();

  const guarded = await discover(
    { ...connector, apiKey: { secret: "key" } },
    new Map([["key", "a-secret-key"]]),
    signal,
  );
  expect([guarded.fault?.message, other.requests]).toEqual([expect.stringContaining("another host"), []]);
  expect((await discover(connector, new Map(), signal)).route?.url).toBe(`${SAMPLE_ORIGIN}/rpc`);
});
