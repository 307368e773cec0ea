import Papa from "papaparse";
import { describe, expect, onTestFinished, test } from "vitest";
import type { AuditEntry, AuditFault } from "@/server/contract/audit";
import { digestOf, hashOf } from "@/server/rules/audit/chain";
import { addUser } from "../support/accounts";
import { QUICK_SWEEP, startWatchbill, type Watchbill } from "../support/server";
import { refund, replies, useStage } from "../support/stage";

const stage = useStage(QUICK_SWEEP);

const list = async (query = "", server: Watchbill = stage.server): Promise<AuditEntry[]> =>
  (await server.api.get(`/audit?limit=200&${query}`)).items.reverse();
const verify = (query = "") => stage.server.api.get(`/audit/verify?${query}`);

async function heldRefund(tool: string) {
  const agent = await stage.agent(replies({ calls: [refund(tool, 5000)] }), { tools: [tool] });
  const id = await stage.start({ agent });
  return { id, agent, item: (await stage.openItems(id))[0] };
}

describe("what is recorded", () => {
  test("a verdict, a claim, a decision and a grant, with who and on what", async () => {
    const tool = await stage.refundTool();
    const { id, agent, item } = await heldRefund(tool);
    const approver = await addUser(stage.server, "approver");
    const send = (path: string, body: object) => stage.server.api.send("POST", path, body, approver);
    expect((await send(`/escalations/${item.id}/claim`, { action: "claim" })).status).toBe(200);
    const decision = { decision: "approve", comment: "Fine", grant: { seconds: 600 } };
    expect((await send(`/escalations/${item.id}/decision`, decision)).status).toBe(200);
    await stage.reaches(id, "succeeded");
    await stage.server.api.delete(`/grants/${(await stage.logged(id, "grant.made"))[0]?.grantId}`);

    const args = { order: "1042", amount: 5000 };
    const actor = { id: approver.id };
    const entries = await list(`runId=${id}`);
    expect(entries.every(({ subject }) => subject === tool)).toBe(true);
    expect(entries).toMatchObject([
      { action: "call.judged", actor: null, details: { agent, args, verdict: "escalate", match: { rule: "large" } } },
      { action: "escalation.opened", details: { escalationId: item.id } },
      { action: "escalation.claimed", actor },
      { action: "escalation.decided", actor, details: { decision: "approve", comment: "Fine", proposedArgs: args } },
      { action: "grant.made", actor, details: { args } },
      { action: "call.judged" },
      { action: "grant.revoked", actor: { name: "Admin token" } },
    ]);
  });

  test("an expiry, a signal and what it voids", async () => {
    const tool = await stage.refundTool();
    const [expiring, cancelled] = [await heldRefund(tool), await heldRefund(tool)];
    await stage.server.sql(`UPDATE escalation SET "expiresAt" = now() WHERE id = $1`, [expiring.item.id]);
    await stage.signal(cancelled.id, { type: "cancel", message: "Wrong order" });
    await stage.reaches(expiring.id, "succeeded");
    expect((await list(`runId=${expiring.id}`)).at(-1)).toMatchObject({ action: "escalation.expired", actor: null });
    expect((await list(`runId=${cancelled.id}`)).slice(2)).toMatchObject([
      { action: "run.signalled", details: { signal: "cancel", message: "Wrong order" } },
      { action: "escalation.voided" },
    ]);
  });

  test("changes to the configuration, and never a secret, a password or a token", async () => {
    const { api } = stage.server;
    const before = (await verify()).entries;
    const tool = await stage.tool("spare");
    await api.post("/holds", { scope: "tool", name: tool, reason: "Suspect" });
    await api.post("/holds/lift", { scope: "tool", name: tool });
    await api.delete(`/resources/Tool/${tool}`);
    await api.put("/secrets/key", { value: "value-of-the-secret" });
    await api.delete("/secrets/key");
    const account = { name: "Viewer", email: "viewer@example.com", role: "viewer", password: "value-of-the-password" };
    const user = await api.post("/users", account);
    await api.put(`/users/${user.id}/role`, { role: "operator" });
    await api.delete(`/users/${user.id}`);
    const token = await api.post("/tokens", { name: "nightly", role: "viewer" });
    await api.delete(`/tokens/${token.id}`);

    const entries = (await list()).filter(({ seq }) => seq > before);
    expect(entries.map(({ action, subject }) => `${action} ${subject}`)).toEqual([
      `resource.saved ${tool}`,
      `hold.placed ${tool}`,
      `hold.lifted ${tool}`,
      `resource.removed ${tool}`,
      "secret.set key",
      "secret.removed key",
      "user.created viewer@example.com",
      "user.role_changed viewer@example.com",
      "user.removed viewer@example.com",
      "token.created nightly",
      "token.revoked nightly",
    ]);
    expect(entries.every(({ actor }) => actor?.name === "Admin token")).toBe(true);
    expect(JSON.stringify(entries)).not.toMatch(new RegExp(`value-of|${token.token}`));
  });

  test("nothing happens that cannot be recorded", async () => {
    const { api, sql } = stage.server;
    const tool = await stage.refundTool();
    const { id, item } = await heldRefund(tool);
    await sql("ALTER TABLE audit_entry ADD CONSTRAINT broken CHECK (seq IS NOT NULL) NOT VALID");
    onTestFinished(() => sql("ALTER TABLE audit_entry DROP CONSTRAINT broken").then(() => {}));
    const attempts = [
      await stage.decide(item, { decision: "approve" }),
      await api.send("PUT", "/secrets/lost", { value: "anything" }),
      await api.send("POST", "/tokens", { name: "lost", role: "viewer" }),
      await api.send("POST", "/apply", { resources: [{ kind: "Thresholds", name: "lost" }] }),
      await api.send("POST", "/holds", { scope: "tool", name: tool }),
    ];
    expect(attempts.map(({ status }) => status)).toEqual(Array(5).fill(500));
    await stage.openItems(id);
    const traces = "SELECT name FROM secret UNION SELECT name FROM auth_token UNION SELECT name FROM resource_version";
    expect(await sql(`SELECT name FROM (${traces}) names WHERE name = 'lost' UNION SELECT target FROM hold`)).toEqual(
      [],
    );
  });

  test("two replicas that write and seal at once make one chain, which the reconciler completes", async () => {
    const replica = await startWatchbill({ databaseUrl: stage.server.databaseUrl });
    onTestFinished(() => replica.stop().then(() => {}));
    const before = (await verify()).entries;
    const checks = await Promise.all(
      Array.from({ length: 30 }, async (_, index) => {
        const { api } = index % 2 ? replica : stage.server;
        await api.put(`/secrets/s${index}`, { value: "anything" });
        return (await api.get("/audit/verify")).faults;
      }),
    );
    expect(checks.flat()).toEqual([]);
    await replica.api.put("/secrets/last", { value: "anything" });
    await stage.until(() => stage.server.sql("SELECT id FROM audit_entry WHERE seq IS NULL")).toEqual([]);
    expect(await verify()).toMatchObject({ ok: true, entries: before + 31 });
  });
});

describe("reading", () => {
  test("pages and verifies past one batch", async () => {
    for (const batch of ["a", "b", "c"]) {
      await stage.apply(...Array.from({ length: 400 }, (_, i) => ({ kind: "Thresholds", name: `bulk-${batch}${i}` })));
    }
    const { ok, entries } = await verify();
    expect(ok).toBe(true);
    const seen: number[] = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await stage.server.api.get(`/audit?limit=200&cursor=${cursor}`);
      seen.push(...page.items.map(({ seq }: AuditEntry) => seq));
      cursor = page.nextCursor;
    }
    expect(seen).toEqual(Array.from({ length: entries }, (_, index) => entries - index));
    expect(await list("category=configuration&search=BULK-B399")).toMatchObject([{ subject: "bulk-b399" }]);
    expect(await list("category=access&search=bulk")).toEqual([]);
    expect(await list("to=2020-01-01T00:00:00Z")).toEqual([]);
  });

  test("exports CSV in which no cell is a formula", async () => {
    const names = ["=1+1", "@SUM(A1)\nmore", '-2,"x"', "+é"];
    for (const name of names) await stage.server.api.post("/tokens", { name, role: "viewer" });
    const text = await stage.server.api.get("/audit/export?format=csv&search=token.created");
    const { data } = Papa.parse<Record<string, string>>(text, { header: true, skipEmptyLines: true });
    expect(data.slice(-4).map(({ subject }) => subject)).toEqual(names.map((name) => `'${name}`));
  });

  test.each(["/audit/export?category=access", "/audit/verify?head=12", "/audit?cursor=x"])(
    "refuses %s",
    async (path) => {
      expect((await stage.server.api.send("GET", path)).status).toBe(400);
    },
  );
});

describe("tampering", () => {
  const COLUMNS = `at, action, "actorId", "actorName", subject, details, salt, digest, previous, hash`;
  const copyOf = (seq: number, as: string) =>
    `INSERT INTO audit_entry (id, seq, ${COLUMNS}) SELECT gen_random_uuid(), ${as}, ${COLUMNS} FROM audit_entry WHERE seq = ${seq}`;
  const write = (name: string) => stage.server.api.put(`/secrets/${name}`, { value: "anything" });
  const faults = async (query = "") =>
    (await verify(query)).faults.map(({ kind, seq }: AuditFault) => `${kind} ${seq}`);

  /** Starts the log again with five entries. The empty log's head is the same for every server with this secret. */
  let emptyHead: string | undefined;
  async function fiveEntries() {
    if (!emptyHead) {
      const fresh = await startWatchbill();
      emptyHead = (await fresh.sql("SELECT value FROM setting WHERE key = 'audit-head'"))[0]?.value;
      await fresh.stop();
    }
    await verify();
    await stage.server.sql(`TRUNCATE audit_entry; UPDATE setting SET value = '${emptyHead}' WHERE key = 'audit-head'`);
    for (const name of ["one", "two", "three", "four", "five"]) await write(name);
    const result = await verify();
    expect(result).toMatchObject({ ok: true, entries: 5 });
    return result.head as string;
  }

  test.each([
    ["a changed actor", `UPDATE audit_entry SET "actorName" = 'Someone' WHERE seq = 2`, ["altered 2"]],
    ["a changed time", "UPDATE audit_entry SET at = at + '1 ms' WHERE seq = 5", ["altered 5"]],
    ["changed details", `UPDATE audit_entry SET details = '{"a":1}' WHERE seq = 3`, ["altered 3"]],
    ["a removed row", "DELETE FROM audit_entry WHERE seq = 3", ["removed 3"]],
    ["the last row removed", "DELETE FROM audit_entry WHERE seq = 5", ["removed 5"]],
    ["an emptied table", "TRUNCATE audit_entry", ["removed 1"]],
    [
      "two rows swapped",
      "UPDATE audit_entry SET seq = 5 - seq WHERE seq IN (2, 3)",
      ["reordered 2", "reordered 3", "reordered 4"],
    ],
    ["a row slipped in", copyOf(2, "2"), ["inserted 2"]],
    ["a row put first", copyOf(2, "0"), ["inserted 0"]],
    ["a row left to be sealed", copyOf(2, "NULL"), ["tampered 7"]],
    [
      "a forged redaction",
      "UPDATE audit_entry SET subject = '[redacted]', redacted = true WHERE seq = 4",
      ["forged_redaction 4"],
    ],
  ])("finds %s, and still does after more is written", async (_what, sql, expected) => {
    await fiveEntries();
    await stage.server.sql(sql);
    expect(await faults()).toEqual(expected);
    await write("six");
    expect(await faults()).toEqual(expected);
  });

  test("finds a row added at the end", async () => {
    await fiveEntries();
    await stage.server.sql(copyOf(5, "6"));
    expect(await faults()).toEqual(["inserted 6"]);
  });

  test("finds a log that was hashed again, and never signs it as sound", async () => {
    const { sql } = stage.server;
    await fiveEntries();
    const forged = { ...((await list()).at(-1) as AuditEntry), subject: "other" };
    forged.digest = digestOf(forged);
    const hash = hashOf(forged.previous, forged);
    await sql("UPDATE audit_entry SET subject = 'other', digest = $1, hash = $2 WHERE seq = 5", [forged.digest, hash]);
    expect(await faults()).toEqual(["head 5"]);
    await sql("UPDATE setting SET value = $1 || split_part(value, ' ', 2) WHERE key = 'audit-head'", [`5:${hash} `]);
    expect(await faults()).toEqual(["head null"]);
    await write("six");
    expect(await faults()).toEqual(["tampered 7"]);
  });

  test("finds the table emptied together with its head, also after a restart", async () => {
    await fiveEntries();
    await stage.server.sql("TRUNCATE audit_entry; DELETE FROM setting WHERE key = 'audit-head'");
    await stage.server.restart();
    expect(await faults()).toEqual(["head null"]);
    await write("six");
    expect(await faults()).toEqual(["tampered 2"]);
  });

  test("finds a roll-back to an older signed head only with a head noted since", async () => {
    const older = await fiveEntries();
    await write("six");
    const { head } = await verify();
    expect(await faults(`head=${older}`)).toEqual([]);
    await fiveEntries();
    expect(await faults(`head=${head}`)).toEqual(["removed 6"]);
    expect(await faults(`head=${older}`)).toEqual(["head 5"]);
  });
});
