import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "@/server/boot/package-root";
import { startA2aAgent } from "../support/a2a";
import { useCommand } from "../support/command";
import { startEmbeddings } from "../support/embeddings";
import type { ModelReply } from "../support/model";
import { createDatabase, query } from "../support/postgres";
import { startHookReceiver, startMailReceiver } from "../support/receivers";
import { expectShopToCarryOn } from "../support/restored-shop";
import { createFolder, startWatchbill, type Watchbill } from "../support/server";
import { refund, replies, useStage } from "../support/stage";

const stage = useStage({ WATCHBILL_ALLOW_STDIO: "1" });
const watchbill = useCommand();

/** Every credential here begins with this, so that one search finds any of them. */
const MARK = "hush";

/** No route can show what no table holds. */
async function expectNoCredential(server: Watchbill) {
  const tables = await server.sql<{ name: string }>(
    `SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables
     WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`,
  );
  const searches = tables.map(({ name }) => `SELECT t::text AS row FROM ${name} t WHERE t::text LIKE '%${MARK}-%'`);
  expect(await server.sql(searches.join(" UNION ALL "))).toEqual([]);
  expect(server.logs() + (await server.api.get("/export"))).not.toContain(`${MARK}-`);
}

async function receiver(answer?: Parameters<typeof startHookReceiver>[0]) {
  const far = await startHookReceiver(answer);
  onTestFinished(far.close);
  return far;
}

async function call(server: Watchbill, tool: string, status = "succeeded") {
  const steps = [{ name: "only", action: { tool, args: {} } }];
  const { id } = await server.api.post("/runs", { task: "Call it", pattern: "saga", steps });
  await expect.poll(async () => (await server.api.get(`/runs/${id}`)).status).toBe(status);
  return JSON.stringify(await server.api.get(`/runs/${id}/events`));
}

function toolAt(url: string, name: string, key: string) {
  const headers = { Authorization: `Bearer ${key}`, "X-Tenant": "acme-corp" };
  return {
    kind: "Tool",
    name,
    effect: "read",
    connector: { type: "http", url: `${url}/pay?v=2&sig=${key}%2B`, headers },
  };
}

test("a file with plain credentials works, applies twice unchanged, rotates and rolls back", async () => {
  const { api } = stage.server;
  const far = await receiver(({ url, headers }) => ({ body: JSON.stringify([decodeURIComponent(url), headers]) }));
  const name = stage.unique("pay");
  const sent = async () => {
    expect(await call(stage.server, name)).toContain("acme-corp");
    return [far.hooks.at(-1)?.url, far.hooks.at(-1)?.headers.authorization];
  };
  const first = toolAt(far.url, name, "hush-one");
  const newSecrets = ["127-0-0-1-sig", "127-0-0-1-authorization"];

  // The console's forms save what the check gives back.
  const checked = await api.post("/check", { resources: [first] });
  expect(checked).toMatchObject({ resources: [first], newSecrets });
  expect((await api.get("/secrets")).items).toEqual([]);
  expect(await stage.apply(...checked.resources)).toMatchObject({ newSecrets, missingSecrets: [] });
  const stored = await api.get(`/tools/${name}`);
  expect(stored.connector).toMatchObject({
    url: `${far.url}/pay?v=2&sig=\${secret:127-0-0-1-sig}`,
    headers: { Authorization: { secret: "127-0-0-1-authorization" }, "X-Tenant": "acme-corp" },
  });
  expect(await sent()).toEqual(["/pay?v=2&sig=hush-one%2B", "Bearer hush-one"]);
  expect((await api.send("DELETE", "/secrets/127-0-0-1-sig")).status).toBe(409);

  const unchanged = { changes: [{ action: "unchanged", version: 1 }], newSecrets: [] };
  expect(await api.post("/check", { resources: [first] })).toMatchObject(unchanged);
  expect(await stage.apply(first)).toMatchObject(unchanged);
  expect(await api.post("/apply", { source: await api.get(`/export?kind=Tool&name=${name}`) })).toMatchObject(
    unchanged,
  );

  expect((await stage.apply(toolAt(far.url, name, "hush-two"))).changes).toMatchObject([{ action: "updated" }]);
  expect(await sent()).toEqual(["/pay?v=2&sig=hush-two%2B", "Bearer hush-two"]);
  await stage.apply(stored);
  expect(await sent()).toEqual(["/pay?v=2&sig=hush-one%2B", "Bearer hush-one"]);
  await api.put("/secrets/127-0-0-1-authorization", { value: "Bearer hush-three" });
  expect((await sent())[1]).toBe("Bearer hush-three");

  await api.delete(`/resources/Tool/${name}`);
  await expectNoCredential(stage.server);
});

test("a refused apply stores no secret, and those that race each keep their own", async () => {
  const far = await receiver();
  const before = await stage.server.api.get("/secrets");
  const resources = [toolAt(far.url, "refused", "hush-never"), { kind: "Tool" }];
  const refused = await stage.server.api.send("POST", "/apply", { resources });
  expect([refused.status, await stage.server.api.get("/secrets")]).toEqual([400, before]);

  const names = ["a", "b", "c"].map(stage.unique);
  await Promise.all(names.map((name) => stage.apply(toolAt(far.url, name, `hush-${name}`))));
  for (const name of names) await call(stage.server, name);
  expect(far.hooks.map(({ headers }) => headers.authorization)).toEqual(names.map((name) => `Bearer hush-${name}`));
});

test.each(["openai", "anthropic"])("an %s model gets its credentials, and its refusal shows none", async (type) => {
  const far = await receiver(({ url, headers, raw }) => ({
    status: 400,
    body: JSON.stringify({ error: { message: `No: ${url} ${headers["x-gateway-key"]} ${raw.match(/hush-\w+/)}` } }),
  }));
  await stage.server.api.put("/secrets/model-key", { value: "stored-already" });
  const agent = await stage.agent(() => "", {
    connector: {
      type,
      baseUrl: `${far.url}/v1?key=hush-query`,
      model: "m",
      apiKey: { secret: "model-key" },
      headers: { "X-Gateway-Key": "hush-header" },
      options: { api_key: "hush-option" },
    },
  });
  const id = await stage.start({ agent });
  await stage
    .until(async () => JSON.stringify(await stage.events(id)))
    .toContain("key=[redacted] [redacted] [redacted]");
  expect(far.hooks[0]).toMatchObject({
    url: expect.stringMatching(/\?key=hush-query$/),
    headers: { "x-gateway-key": "hush-header" },
    raw: expect.stringContaining('"api_key":"hush-option"'),
  });
  const { connector } = await stage.server.api.get(`/agents/${agent}`);
  expect(JSON.stringify(await stage.server.api.post("/agents/test-connection", { connector }))).not.toContain(MARK);
  await expectNoCredential(stage.server);
});

test("an A2A agent is reached at an address whose key its card repeats", async () => {
  const card = (url: string) => ({ url: `${url}/rpc?token=hush-card` });
  const far = await startA2aAgent(() => [{ write: "Done." }], { version: "0.3", token: "hush-bearer", card });
  onTestFinished(far.close);
  const { resource } = await stage.server.api.post("/agents/import", {
    url: `${far.url}/?token=hush-card`,
    headers: { Authorization: "Bearer hush-bearer" },
  });
  await stage.apply(resource);
  expect((await stage.reaches(await stage.start({ agent: resource.name }), "succeeded")).output).toBe("Done.");
  const { connector } = await stage.server.api.get(`/agents/${resource.name}`);
  const report = await stage.server.api.post("/agents/test-connection", { connector });
  expect(report.checks.at(-1).message).toContain("/rpc?token=[redacted]");
  await expectNoCredential(stage.server);
});

test("an MCP program gets its variables and arguments", async () => {
  const journal = join(await createFolder(), "journal");
  const script = `fs.writeFileSync(process.argv[1], JSON.stringify([process.env.API_TOKEN, process.argv[2]]));
    console.error(process.env.API_TOKEN, process.argv[2])`;
  const args = ["-e", script, journal, "postgres://app:hush-password@db/shop"];
  const connector = { type: "mcp", command: process.execPath, args, env: { API_TOKEN: "hush-variable" } };
  const tool = await stage.tool("program", { effect: "read", connector });
  await call(stage.server, tool, "failed");
  expect(JSON.parse(await readFile(journal, "utf8"))).toEqual(["hush-variable", args[3]]);
  await expectNoCredential(stage.server);
});

test("an MCP server, a webhook and an embeddings endpoint get the keys in their addresses", async () => {
  const [far, embeddings] = [await receiver(({ url }) => ({ status: 404, body: url })), await startEmbeddings()];
  onTestFinished(embeddings.close);
  const path = "/s/hush-Zk3vQ9mB2xT7nLp4Rw8sYc1D/mcp";
  await call(
    stage.server,
    await stage.tool("far", { effect: "read", connector: { type: "mcp", url: far.url + path } }),
    "failed",
  );
  expect(far.hooks[0]?.url).toBe(path);

  await stage.apply({ kind: "Notifier", name: "ops", connector: { type: "webhook", url: `${far.url}/hush-topic` } });
  await stage.server.api.post("/notifiers/test", { name: "ops" });
  expect(far.hooks.map(({ url }) => url)).toContain("/hush-topic");

  const thresholds = await stage.thresholds({
    embeddings: { baseUrl: `${embeddings.baseUrl}?key=hush-vectors`, model: "e" },
  });
  const task = "Explain how the refund policy treats damaged parcels, late deliveries and missing invoices";
  await stage.server.api.post("/scores/drift", { thresholds, task, output: `${task}. `.repeat(8) });
  expect(embeddings.requests()).toMatchObject([{ path: "/v1/embeddings?key=hush-vectors" }]);
  await expectNoCredential(stage.server);
});

test("a mail server gets a key that is also the user's name", async () => {
  const logins: (string | undefined)[] = [];
  const far = await startMailReceiver({
    allowInsecureAuth: true,
    onAuth: ({ username }, _session, done) => done(null, { user: logins.push(username) }),
  });
  onTestFinished(far.close);
  const username = "hush-Zk3vQ9mB2xT7nLp4Rw8sYc1D";
  await stage.server.api.put("/secrets/mail-key", { value: username });
  const connector = { ...far.connector, username, password: { secret: "mail-key" } };
  await stage.apply({ kind: "Notifier", name: "mail", enabled: false, connector });
  await stage.server.api.post("/notifiers/test", { name: "mail" });
  expect(logins).toEqual([username]);
  await expectNoCredential(stage.server);
});

test("echoes from before a credential was a secret are redacted, in an unfinished run once it has ended", async () => {
  const { server } = stage;
  const [key, short] = ["hush-echoed-before", "postgres"];
  const far = await receiver(({ url }) => ({ status: url === "/" ? 500 : 200, body: `You sent ${key} to ${short}` }));
  const tool = await stage.tool("echo", { effect: "read", connector: { type: "http", url: `${far.url}/echo` } });
  const held = await stage.tool("refund");
  await stage.policy([{ tool: held, decision: "escalate" }]);
  const echo = { calls: [{ tool, args: {} }] };
  const start = async (...more: ModelReply[]) =>
    stage.start({ agent: await stage.agent(replies(echo, ...more), { tools: [tool, held] }) });
  const [ended, waiting] = [await start(`It said ${key}`), await start({ calls: [refund(held, 5)] })];
  await stage.reaches(ended, "succeeded");
  const [item] = await stage.openItems(waiting);
  await stage.apply({ kind: "Notifier", name: "echo", enabled: false, connector: { type: "webhook", url: far.url } });
  await server.api.post("/notifiers/test", { name: "echo" });
  const deliveries = async () => JSON.stringify(await server.api.get("/deliveries?notifier=echo"));
  expect(await deliveries()).toContain(key);

  await server.sql(
    `UPDATE resource_version SET spec = jsonb_set(spec::jsonb, '{connector,headers}', $1)::json WHERE name IN ($2, 'echo')`,
    [{ Authorization: `Bearer ${key}`, "X-Password": short }, tool],
  );
  await server.restart();
  await stage.until(() => stage.logged(ended, "run.redacted")).toMatchObject([{ by: { name: "Watchbill" } }]);
  expect(await stage.logged(ended, "call.succeeded")).toMatchObject([{ result: `You sent [redacted] to ${short}` }]);
  expect(await deliveries()).toContain("You sent [redacted]");

  await stage.decide(item, { decision: "approve" });
  await stage.reaches(waiting, "succeeded");
  await server.restart();
  await stage.until(() => server.sql("SELECT FROM setting WHERE key LIKE 'exposed-secret:%'")).toEqual([]);
  await expectNoCredential(server);
  expect(await server.api.get("/audit/verify")).toMatchObject({ ok: true });
});

test("a placeholder for a secret that is not stored sends nothing, and says so", async () => {
  const far = await receiver();
  const connector = { type: "http", url: `${far.url}/?key=\${secret:absent}` };
  const applied = await stage.apply({ kind: "Tool", name: "lacking", effect: "read", connector });
  expect(applied.missingSecrets).toEqual(["absent"]);
  expect(await call(stage.server, "lacking", "failed")).toContain('The secret \\"absent\\" is not stored');
  expect(far.hooks).toEqual([]);
});

test("what 0.1.0 stored is moved at the first start after a restore: old, deleted and pinned versions too", async () => {
  const fixture = join(packageRoot, "tests", "fixtures", "releases", "0.1.0");
  const { key, head, ...shop } = JSON.parse(await readFile(join(fixture, "contents.json"), "utf8"));
  const databaseUrl = await createDatabase();
  const env = { DATABASE_URL: databaseUrl, WATCHBILL_SECRET: key, WATCHBILL_DATA_DIR: await createFolder() };
  expect((await watchbill(["restore", join(fixture, "database.backup")], env)).code).toBe(0);

  const far = await receiver();
  const versions = [
    ["kept", 1, toolAt(far.url, "kept", "hush-old")],
    ["kept", 2, toolAt(far.url, "kept", "hush-new")],
    ["gone", 1, { ...toolAt(far.url, "gone", "hush-gone"), noLongerValid: true }],
    ["gone", 2, null],
  ];
  for (const version of versions) {
    await query(
      databaseUrl,
      `INSERT INTO resource_version (kind, name, version, spec, "createdBy") VALUES ('Tool', $1, $2, $3, '{"id":"a","name":"A"}')`,
      version,
    );
  }
  await query(
    databaseUrl,
    `UPDATE resource_version SET spec = jsonb_set(spec::jsonb, '{connector,headers}', '{"X-Api-Key":"hush-pinned"}')::json
     WHERE name = 'sample-refund-clerk'`,
  );

  const server = await startWatchbill({ databaseUrl, env });
  onTestFinished(async () => void (await server.stop()));
  await expectNoCredential(server);
  await expectShopToCarryOn(server, shop);
  await call(server, "kept");
  expect(far.hooks).toMatchObject([{ url: "/pay?v=2&sig=hush-new%2B", headers: { authorization: "Bearer hush-new" } }]);
  const applied = await server.api.post("/apply", { resources: [toolAt(far.url, "kept", "hush-new")] });
  expect(applied).toMatchObject({ changes: [{ action: "unchanged", version: 2 }], newSecrets: [] });

  await server.restart();
  const moved = await server.sql(
    "SELECT subject FROM audit_entry WHERE action = 'resource.credentials_moved' ORDER BY 1",
  );
  expect(moved.map(({ subject }) => subject)).toEqual(["gone", "kept", "kept", "sample-refund-clerk"]);
  expect(await server.api.get(`/audit/verify?head=${head}`)).toMatchObject({ ok: true });
});
