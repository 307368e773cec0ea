import { afterAll, beforeAll, expect, test } from "vitest";
import { request } from "../support/accounts";
import { type ModelServer, startModel } from "../support/model";
import { startWatchbill, type Watchbill } from "../support/server";

const VALUE = "sk-plain-4f9c1e7ab2";

let server: Watchbill;
let model: ModelServer;
beforeAll(async () => {
  [server, model] = await Promise.all([startWatchbill(), startModel()]);
});
afterAll(() => Promise.all([server.stop(), model.close()]));

const connector = (secret: string) => ({ type: "openai", baseUrl: model.baseUrl, model: "m", apiKey: { secret } });

test("a secret may be named before it is stored, cannot be read back, and is kept while in use", async () => {
  const applied = await server.api.post("/apply", {
    resources: [{ kind: "Agent", name: "a", connector: connector("key") }],
  });
  expect(applied.missingSecrets).toEqual(["key"]);
  await server.api.put("/secrets/key", { value: VALUE });
  const listed = await server.api.get("/secrets");
  expect(listed.items).toMatchObject([{ name: "key", usedBy: [{ kind: "Agent", name: "a" }] }]);
  expect(JSON.stringify([listed, await server.sql("SELECT * FROM secret")])).not.toContain(VALUE);
  expect((await server.api.send("GET", "/secrets/key")).status).toBe(404);
  expect((await server.api.send("DELETE", "/secrets/key")).status).toBe(409);
  await server.api.delete("/resources/Agent/a");
  await server.api.delete("/secrets/key");
  expect((await server.api.send("DELETE", "/secrets/key")).status).toBe(404);
});

test("a connection test sends the stored secret with unsaved settings", async () => {
  model.script("m", () => ({ text: "ok" }));
  await server.api.put("/secrets/trial", { value: VALUE });
  const report = await server.api.post("/agents/test-connection", { connector: connector("trial") });
  expect(report.ok).toBe(true);
  expect(model.requests("m")[0]?.headers.authorization).toBe(`Bearer ${VALUE}`);
});

test("no refusal and no log line repeats a value", async () => {
  const headers = { authorization: `Bearer ${server.token}` };
  const replies = await Promise.all([
    request(server, "PUT", "/api/v1/secrets/key", `{"value":${VALUE}}`, headers),
    request(server, "POST", "/api/trpc/secrets.set", `{"value":${VALUE}}`, headers),
    request(server, "PUT", "/api/v1/secrets/key", { value: VALUE.repeat(1000) }, headers),
    request(server, "PUT", `/api/v1/secrets/key?value=${VALUE}`, {}, headers),
    request(
      server,
      "POST",
      "/api/v1/agents/test-connection",
      { connector: { ...connector("key"), apiKey: VALUE } },
      headers,
    ),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([400, 400, 400, 400, 400]);
  expect(JSON.stringify(replies) + server.logs()).not.toContain(VALUE.slice(0, 8));
});
