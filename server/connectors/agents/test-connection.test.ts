import { afterAll, expect, test } from "vitest";
import type { AgentConnector } from "@/server/contract/connections";
import { startModel } from "@/tests/support/model";
import { closedOrigin, serveRaw } from "@/tests/support/model-client";
import { testConnection } from "./test-connection";

const model = await startModel();
afterAll(() => model.close());

model.script("able", ({ body }) => (body.tools ? { calls: [{ tool: "get_time" }] } : "ready"));
model.script("chatty", () => "ready");
model.script("toolless", ({ body }) =>
  body.tools ? { status: 400, body: { error: "does not support tools" } } : "ready",
);
model.script("locked", ({ headers }) => ({ status: 401, body: { error: `Bad ${headers.authorization}` } }));
model.script("whole", () => ({ status: 200, body: { choices: [{ message: { content: "ready" } }] } }));
model.script("mute", () => ({ silent: true }));

function probe(settings: Partial<AgentConnector>, seconds?: number) {
  const connector = { type: "openai", baseUrl: model.baseUrl, model: "able", ...settings } as const;
  return testConnection(connector, new Map([["key", "sk-123456"]]), seconds);
}

async function expectFailure(settings: Partial<AgentConnector>, name: string, words: string, seconds?: number) {
  const { ok, checks } = await probe(settings, seconds);
  expect(checks.at(-1)).toEqual({ name, status: "failed", message: expect.stringContaining(words) });
  expect(ok).toBe(false);
}

test("a sound connector passes every check, and the models are listed", async () => {
  const { ok, checks, models } = await probe({});
  expect(checks.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "Server passed",
    "Model passed",
    "Streaming passed",
    "Tool calls passed",
  ]);
  expect(ok).toBe(true);
  expect(models).toContain("chatty");
});

test.each(["chatty", "toolless"])("a model that calls no tools is a warning: %s", async (name) => {
  const { ok, checks } = await probe({ model: name });
  expect([ok, checks.at(-1)?.status]).toEqual([true, "warning"]);
});

test.each([
  [{ apiKey: { secret: "absent" } }, "Secrets", '"absent" is not stored'],
  [{ baseUrl: model.baseUrl.replace("http", "https") }, "Server", "does not speak TLS"],
  [{ baseUrl: model.baseUrl.replace("/v1", "") }, "Base URL", `Use ${model.baseUrl} instead`],
  [{ baseUrl: `${model.baseUrl}/chat/completions` }, "Base URL", `Use ${model.baseUrl} instead`],
  [
    { model: "locked", apiKey: { secret: "key" } },
    "Access",
    'refused the API key "key" (HTTP 401: Bad Bearer [redacted])',
  ],
  [{ model: "chaty" }, "Model", 'nearest listed name is "chatty"'],
  [{ model: "whole" }, "Streaming", "must support streaming"],
])("names the fault, case %#", (settings, name, words) => expectFailure(settings, name, words));

test("names a closed port", async () => {
  await expectFailure({ baseUrl: await closedOrigin() }, "Server", "refused the connection");
});

test("names a web page", async () => {
  const { origin } = await serveRaw((_request, response) => response.end("<!DOCTYPE html>\n\n<p>Welcome</p>"));
  await expectFailure({ baseUrl: origin }, "Base URL", "HTML page");
});

test("gives up on a silent model", async () => {
  await expectFailure({ model: "mute" }, "Streaming", "No answer came within 1 s", 1);
});
