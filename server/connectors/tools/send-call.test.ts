import { afterAll, expect, test } from "vitest";
import type { HttpConnector } from "@/server/contract/connections";
import { LIMITS } from "@/server/contract/limits";
import { closedOrigin, serveRaw } from "@/tests/support/model-client";
import { startTools, type ToolAnswer } from "@/tests/support/tool";
import { sendCall } from "./send-call";

const tools = await startTools();
afterAll(() => tools.close());

const SECRET = "tool-secret-value";

function call(url: string, settings: Partial<HttpConnector> = {}, signal = new AbortController().signal) {
  const connector = { type: "http", url, timeoutSeconds: 30, ...settings } as const;
  const request = { tool: { name: "refund", inputSchema: {} }, args: { amount: 800 }, idempotencyKey: "key-1" };
  return sendCall(connector, request, new Map([["token", SECRET]]), signal);
}

let count = 0;
function scripted(answer: ToolAnswer) {
  const name = `tool-${count++}`;
  tools.script(name, () => answer);
  return { url: tools.url(name), calls: () => tools.calls(name) };
}

test("posts the arguments with the key and the headers", async () => {
  const { url, calls } = scripted({});
  expect(await call(url, { headers: { "X-Token": { secret: "token" } } })).toEqual({
    type: "succeeded",
    result: '{"ok":true}',
  });
  expect(calls()).toMatchObject([{ args: { amount: 800 }, key: "key-1", headers: { "x-token": SECRET } }]);
});

test.each([
  [{ status: 204 }, { type: "succeeded", result: "" }],
  [{ body: Buffer.from([0x61, 0, 0xff]) }, { type: "succeeded", result: "a\ufffd\ufffd" }],
  [
    { status: 422, body: `Bad ${SECRET}` },
    { type: "failed", error: "HTTP 422: Bad [redacted]" },
  ],
  [
    { status: 503, headers: { "retry-after": "2" } },
    { type: "unknown", retryAfterMs: 2000 },
  ],
  [{ status: 307, headers: { location: "/moved" } }, { type: "failed" }],
  [{ status: 303, headers: { location: "/moved" } }, { type: "unknown" }],
  [{ reset: true }, { type: "unknown" }],
] as [ToolAnswer, object][])("%j is sent once and read as %j", async (answer, outcome) => {
  const { url, calls } = scripted(answer);
  await call(tools.url("warm-up"));
  expect(await call(url)).toMatchObject(outcome);
  expect([...calls(), ...tools.calls("moved")]).toHaveLength(1);
});

test("a call that never left has failed", async () => {
  const { url, calls } = scripted({});
  const outcomes = [
    await call(await closedOrigin()),
    await call(url.replace("http", "https")),
    await call(url, { headers: { a: { secret: "absent" } } }),
    await call(url, {}, AbortSignal.abort()),
  ];
  const causes = ["refused", "TLS", "not stored", "before it was sent"];
  expect(outcomes).toEqual(causes.map((words) => ({ type: "failed", error: expect.stringContaining(words) })));
  expect(calls()).toEqual([]);
});

test("a time-out or an abort after sending is unknown, and closes the request", async () => {
  const { url, calls } = scripted({ hang: true });
  expect(await call(url, { timeoutSeconds: 0.5 })).toEqual({
    type: "unknown",
    cause: "The tool did not answer within 0.5 s.",
  });
  const controller = new AbortController();
  const outcome = call(url, {}, controller.signal);
  await expect.poll(calls).toHaveLength(2);
  controller.abort();
  expect((await outcome).type).toBe("unknown");
  await expect.poll(() => calls().map(({ closed }) => closed)).toEqual([true, true]);
});

test("a result past the limit is cut with a note, leaving no part of a secret", async () => {
  const kept = "x".repeat(LIMITS.toolResultBytes - 8);
  const outcome = await call(scripted({ body: kept + SECRET }).url);
  expect(outcome.type === "succeeded" && outcome.result.replace(kept, "")).toMatch(/^\n\[The result was cut/);
});

test("a 2xx whose body breaks off or stalls has still succeeded", async () => {
  const { origin } = await serveRaw((request, response) => {
    request.resume().on("end", () => response.write("half", () => request.url === "/break" && response.destroy()));
  });
  const outcome = { type: "succeeded", result: expect.stringMatching(/^half\n.*broke off/) };
  expect(await call(`${origin}/break`)).toEqual(outcome);
  expect(await call(`${origin}/stall`, { timeoutSeconds: 1 })).toEqual(outcome);
});

test("a kept connection that the server has closed causes neither a repeat nor an unknown", async () => {
  let received = 0;
  const { origin, server } = await serveRaw((request, response) => {
    request.resume().on("end", () => response.end(String(++received)));
  });
  for (let sent = 1; sent <= 50; sent++) {
    expect(await call(origin)).toEqual({ type: "succeeded", result: String(sent) });
    server.closeIdleConnections();
  }
});
