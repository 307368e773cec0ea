import { expect, inject, onTestFinished, test } from "vitest";
import { createDatabaseIn, FROM_TEMPLATE, query } from "../support/databases";
import { startWatchbill } from "../support/server";

const HOUR_MS = 3_600_000;

test.each([
  ["America/New_York", "?options=-c%20statement_timeout%3D50s"],
  ["Asia/Kolkata", ""],
])("no result depends on a database that is in %s", async (zone, options) => {
  // Direct, because PgBouncer itself refuses a URL with options.
  const url = await createDatabaseIn(inject("postgresUrl"), FROM_TEMPLATE);
  const name = new URL(url).pathname.slice(1);
  await query(
    url,
    `ALTER DATABASE ${name} SET timezone = '${zone}'; ALTER DATABASE ${name} SET datestyle = 'SQL, DMY'`,
  );
  const server = await startWatchbill({ databaseUrl: url + options, env: { TZ: "Pacific/Auckland" } });
  onTestFinished(async () => void (await server.stop()));
  const { api } = server;
  const connector = { type: "external" };
  const resources = [
    { kind: "Tool", name: "pay", connector },
    { kind: "Agent", name: "payer", connector, tools: ["pay"] },
    {
      kind: "Policy",
      name: "hour",
      rules: [{ name: "ask", tool: "pay", decision: "escalate", expiresInSeconds: 3600 }],
    },
  ];
  await api.post("/apply", { resources });

  const before = Date.now();
  const { id } = await api.post("/gate", { agent: "payer", session: "s", callId: "c", tool: "pay" });
  const [item] = (await api.get("/escalations?status=open")).items;
  for (const time of [Date.parse(item.createdAt), Date.parse(item.expiresAt) - HOUR_MS]) {
    expect(time).toBeGreaterThanOrEqual(before - 1);
    expect(time).toBeLessThanOrEqual(Date.now() + 1);
  }
  await api.post(`/escalations/${item.id}/decision`, { decision: "approve" });
  expect((await api.send("POST", `/gate/${id}/claim`, {})).status).toBe(200);
  expect(await api.get("/audit/verify")).toMatchObject({ ok: true, faults: [] });
});
