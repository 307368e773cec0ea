import { expect, onTestFinished, test } from "vitest";
import { outsideAgent } from "../support/outside";
import { startWatchbill } from "../support/server";
import { refund, replies, useStage } from "../support/stage";

const stage = useStage();
const sql = (text: string, params?: unknown[]) => stage.server.sql(text, params);

/** The tables of a schema in which any of these ids still occurs. */
async function tablesNaming(schema: string, ids: string[]) {
  const tables = await sql("SELECT tablename AS name FROM pg_tables WHERE schemaname = $1 ORDER BY 1", [schema]);
  const found: string[] = [];
  for (const { name } of tables) {
    const rows = await sql(`SELECT FROM ${schema}."${name}" t WHERE t::text ~ $1 LIMIT 1`, [`(${ids.join("|")})\\M`]);
    if (rows.length > 0) found.push(name);
  }
  return found;
}

test("old runs go, only when asked, and keys, limits, grants and the audit log lose nothing", async () => {
  const { api } = stage.server;
  const tool = await stage.refundTool();
  const limit = { tool, sum: "args.amount", decision: "escalate" };
  const limits = [
    { ...limit, name: "ever", per: "all", max: 1000 },
    { ...limit, name: "yearly", sum: "args.amount + 1.0", per: "agent", max: 1e6, windowSeconds: 365 * 24 * 3600 },
    { ...limit, name: "each", per: "run", max: 1e6 },
  ];
  await stage.policy([], { limits });
  const {
    agents: [agent],
  } = await stage.team([replies({ calls: [refund(tool, 300)] })], { tools: [tool] });
  const ended = async (request: object) => (await stage.reaches(await stage.start(request), "succeeded")).id as string;
  const old = [await ended({ agent, idempotencyKey: "once" }), await ended({ agent }), await ended({ agent })];

  const outsider = await outsideAgent(stage);
  await outsider.report(await outsider.ask(10, { callId: "paid" }), { ok: true });
  await outsider.close();
  await stage.signal((await outsider.ask(10, { session: "cancelled" })).runId, { type: "cancel" });

  const asking = await stage.tool("ask");
  await stage.policy([{ tool: asking, decision: "escalate" }]);
  const asker = await stage.agent(replies({ calls: [{ tool: asking, args: {} }] }), { tools: [asking] });
  const waiting = await stage.start({ agent: asker });
  await stage.openItems(waiting);
  const granting = await stage.start({ agent: asker });
  await stage.decide((await stage.openItems(granting))[0], { decision: "approve", grant: { seconds: 3600 } });
  await stage.reaches(granting, "succeeded");

  await sql(`UPDATE run SET "createdAt" = "createdAt" - interval '40 days', "completedAt" = "completedAt" - interval '40 days';
    UPDATE trust_change SET at = at - interval '40 days';
    UPDATE limit_use SET "sentAt" = "sentAt" - interval '1 day' * CASE amount WHEN 300 THEN 400 ELSE 40 END;
    UPDATE limit_total SET since = since - interval '400 days' WHERE "windowSeconds" > 0;
    INSERT INTO delivery (id, notifier, type, status, "createdAt")
      VALUES (gen_random_uuid(), 'pager', 'test', 'delivered', now() - interval '40 days')`);
  const aged = await sql(
    "UPDATE dbos.workflow_status SET created_at = created_at - 2 * 86400000 WHERE status = 'SUCCESS' RETURNING *",
  );
  const workflows = aged.map(({ workflow_uuid }) => workflow_uuid);
  expect(await tablesNaming("dbos", workflows)).toContain("workflow_status");
  const recent = await ended({ agent: await stage.agent(replies()) });

  await stage.server.restart();
  await stage.until(() => tablesNaming("dbos", workflows)).toEqual([]);
  expect(await sql("SELECT FROM run")).toHaveLength(8);

  const { head } = await api.get("/audit/verify");
  const pruner = await startWatchbill({
    databaseUrl: stage.server.databaseUrl,
    env: { WATCHBILL_RETENTION_DAYS: "30" },
  });
  onTestFinished(async () => void (await pruner.stop()));
  await stage.until(pruner.logs).toContain("pruned old runs");
  expect((await sql("SELECT id FROM run ORDER BY id")).map(({ id }) => id)).toEqual([waiting, granting, recent]);
  expect(await tablesNaming("public", old)).toEqual(["audit_entry"]);
  expect(await sql("SELECT FROM delivery")).toEqual([]);
  expect(await api.get(`/audit/verify?head=${head}`)).toMatchObject({ ok: true });
  expect((await api.get("/grants?active=true")).items).toHaveLength(1);
  expect(await sql("SELECT count(*)::int, sum(amount) FROM limit_use GROUP BY measure ORDER BY 1")).toEqual([
    { count: 1, sum: 900 },
    { count: 3, sum: 903 },
  ]);
  expect((await stage.openItems(await stage.start({ agent })))[0].reason).toContain("to 1200, above the limit of 1000");

  const late = [
    api.send("POST", "/runs", { task: "Do the task", agent, idempotencyKey: "once" }),
    outsider.api.send("POST", "/gate", outsider.request(10, { callId: "paid" })),
    outsider.api.send("POST", "/gate", outsider.request(10, { session: "cancelled" })),
  ];
  for (const answer of await Promise.all(late))
    expect(answer).toMatchObject({ status: 409, body: { message: expect.stringContaining("retention") } });
  expect((await outsider.ask(10)).decision).toBe("approve");
});
