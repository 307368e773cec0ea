import { expect, test } from "vitest";
import type { AuditEntry, AuditFault } from "@/server/contract/audit";
import { digestOf } from "@/server/rules/audit/chain";
import { latch, replies, useStage } from "../support/stage";

const stage = useStage();

const preview = (id: string, text: string) => stage.server.api.send("POST", `/runs/${id}/redaction/preview`, { text });
const redact = (id: string, text: string, reason = "Leaked") =>
  stage.server.api.send("POST", `/runs/${id}/redaction`, { text, reason });
const faults = async () => (await stage.server.api.get("/audit/verify")).faults.map(({ kind }: AuditFault) => kind);
const audited = async (id: string): Promise<AuditEntry[]> => (await stage.server.api.get(`/audit?runId=${id}`)).items;

/** Searches whole rows of every table, DBOS's too, so that a column added later cannot be missed. */
async function tablesWith(fragment: string) {
  const tables = await stage.server.sql<{ name: string }>(
    `SELECT format('%I.%I', schemaname, tablename)::regclass::text AS name FROM pg_tables
     WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`,
  );
  const searches = tables.map(({ name }) => `SELECT '${name}' AS name FROM ${name} t WHERE strpos(t::text, $1) > 0`);
  const found = await stage.server.sql<{ name: string }>(searches.join(" UNION "), [fragment]);
  return found.map(({ name }) => name.replaceAll('"', "")).sort();
}

async function runThatSent(args: object) {
  const tool = await stage.allowedTool("sender");
  const agent = await stage.agent(replies({ calls: [{ tool, args }] }), { tools: [tool] });
  const id = await stage.start({ agent });
  await stage.reaches(id, "succeeded");
  return { id, tool };
}

test("leaves the text in no table, however it was escaped or split", async () => {
  const [start, end] = ["zqxHEAD", "zqxTAIL"];
  const text = `${start}"é/\\\n${end}`;
  const escaped = JSON.stringify({ text }).replace("é", "\\u00e9");
  const tool = await stage.tool("send", {}, () => ({ body: { nested: escaped, text } }));
  await stage.policy([{ tool, decision: "escalate" }]);
  const stored = latch();
  async function* split() {
    yield `Before ${text.slice(0, 8)}`;
    await stored.opened;
    yield `${text.slice(8)} after`;
  }
  const first = { reasoning: text, text: split(), calls: [{ tool, args: { note: text, [text]: 1 } }] };
  const agent = await stage.agent(replies(first, `It is ${text}`), { tools: [tool] });
  const id = await stage.start({
    agent,
    task: `Send ${text}`,
    labels: { note: text },
    idempotencyKey: text,
    blackboard: { note: text, nothing: null },
  });
  await stage.until(async () => (await stage.logged(id, "turn.streamed")).length).toBeGreaterThan(0);
  stored.open();
  const [item] = await stage.openItems(id);
  await stage.signal(id, { type: "steer", message: `Mind ${text}` });
  await stage.decide(item, { decision: "approve", comment: text, grant: { seconds: 600 } });
  await stage.reaches(id, "succeeded");

  const holding = await tablesWith(start);
  expect(holding).toEqual(
    expect.arrayContaining("audit_entry blackboard_entry call escalation event grant run step turn".split(" ")),
  );
  const found = (await preview(id, text)).body;
  // The index of labels is rebuilt, and does not count as a place of its own.
  expect([...found.places.map(({ table }: { table: string }) => table), "run_label"].sort()).toEqual(holding);
  expect(await tablesWith(start)).toEqual(holding);

  expect(await redact(id, text, `It said ${text}`)).toEqual({ status: 200, body: found });
  expect(await tablesWith("zqx")).toEqual([]);
  expect(stage.server.logs()).not.toContain("zqx");
  expect(await stage.run(id)).toMatchObject({ task: "Send [redacted]", output: "It is [redacted]" });
  const pieces = (await stage.logged(id, "turn.streamed")).filter(({ channel }) => channel === "text");
  expect(pieces.slice(0, 2)).toMatchObject([
    { offset: 0, text: "Before [redacted]" },
    { offset: 17, text: " after" },
  ]);

  expect((await audited(id)).find(({ action }) => action === "run.redacted")).toMatchObject({
    actor: { name: "Admin token" },
    details: { reason: "It said [redacted]", places: found.total },
  });
  expect(await faults()).toEqual([]);
  expect((await stage.server.api.get("/grants?active=true")).items).toEqual([]);
  expect((await stage.server.api.send("POST", "/runs", { agent, task: "Send", idempotencyKey: text })).status).toBe(
    409,
  );
});

test("waits for the run to end, so that a held call keeps its arguments; then refuses a retry", async () => {
  const tool = await stage.tool("send");
  const agent = await stage.agent(replies({ calls: [{ tool, args: { key: "held-secret" } }] }), { tools: [tool] });
  const id = await stage.start({ agent });
  const [item] = await stage.openItems(id);
  for (const reply of [await preview(id, "held-secret"), await redact(id, "held-secret")]) {
    expect(reply).toMatchObject({ status: 409, body: { message: expect.stringContaining("Cancel it or let it end") } });
  }
  await stage.policy([{ tool, decision: "block" }]);
  await stage.signal(id, { type: "cancel" });
  expect((await stage.server.api.get(`/escalations/${item.id}`)).call.args).toEqual({ key: "held-secret" });
  expect((await redact(id, "held-secret")).status).toBe(200);

  const failed = await stage.start({ agent });
  await stage.reaches(failed, "failed");
  await redact(failed, "held-secret");
  const retry = await stage.signal(failed, { type: "retry" });
  expect(retry).toMatchObject({ status: 409, body: { message: expect.stringContaining("Start a new run") } });
  expect(await tablesWith("held-secret")).toEqual([]);
});

test("does not miss what a cancelled agent was still saying", async () => {
  const agent = await stage.agent(() => ({ text: ["It is late-secret"], hang: true }));
  const id = await stage.start({ agent, task: "Say late-secret" });
  await stage.until(() => stage.model.requests(agent)).toHaveLength(1);
  await stage.signal(id, { type: "cancel" });
  await stage.until(async () => (await redact(id, "late-secret")).status).toBe(200);
  await stage.until(() => stage.logged(id, "turn.interrupted")).toHaveLength(1);
  expect(await tablesWith("late-secret")).toEqual([]);
});

test("refuses a text that is short, absent, or part of the record of what happened", async () => {
  const { id, tool } = await runThatSent({ note: "approve succeeded" });
  const before = await stage.events(id);
  const callId = (await stage.logged(id, "call.started"))[0]?.callId ?? "";
  for (const text of ["appr", "nowhere at all", "redacted", "approve", "succeeded", "Admin token", tool, callId]) {
    expect([text, (await redact(id, text)).body.problems]).toMatchObject([text, [{ path: "text" }]]);
  }
  expect(await stage.events(id)).toEqual(before);
});

test("verifies after two redactions of one entry, but not when it is altered, put back or laundered", async () => {
  const { sql } = stage.server;
  const { id } = await runThatSent({ a: "first-secret", b: "second-secret", c: "third-secret", amount: 10 });
  const [original] = await audited(id);
  const judged = async () => (await audited(id)).at(-1) as AuditEntry;
  const store = ({ details, salt, redacted }: AuditEntry) =>
    sql("UPDATE audit_entry SET details = $1, salt = $2, redacted = $3 WHERE id = $4", [
      details,
      salt,
      redacted,
      original?.id,
    ]);
  await redact(id, "first-secret");
  await redact(id, "second-secret");
  expect(await faults()).toEqual([]);
  const honest = await judged();
  // With the old salt gone, not even the right guess reproduces the digest.
  expect(digestOf({ ...honest, details: original?.details ?? {} })).not.toBe(honest.digest);

  await store(original as AuditEntry);
  expect(await faults()).toEqual(["altered", "altered"]);
  await store({ ...honest, details: { ...honest.details, verdict: "block" } });
  expect(await faults()).toEqual(["altered"]);
  await redact(id, "third-secret");
  expect(await faults()).toEqual(["altered"]);
});

// Last, because changing a table under a running server spoils its prepared statements.
test("reaches a column and a table that it was never told of, and leaves other runs alone", async () => {
  const [{ id }, other] = [await runThatSent({ card: 4111111111111111 }), await runThatSent({ a: "4111111111111111" })];
  await stage.server.sql(`
    CREATE TABLE later ("runId" uuid, notes text[]);
    INSERT INTO later VALUES ('${id}', '{card 4111111111111111}');
    ALTER TABLE step ADD later jsonb; UPDATE step SET later = '["41111111111…"]' WHERE "runId" = '${id}'`);
  expect((await redact(id, "4111111111111111")).status).toBe(200);
  expect((await stage.logged(id, "call.started"))[0]?.args).toEqual({ card: "[redacted]" });
  expect((await stage.logged(other.id, "call.started"))[0]?.args).toEqual({ a: "4111111111111111" });
  await redact(other.id, "4111111111111111");
  expect(await tablesWith("41111111111")).toEqual([]);
});
