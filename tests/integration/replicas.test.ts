import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectViewer } from "@/bench/support/viewer";
import { createApiClient } from "../support/api";
import { holdLocks, waitingFor } from "../support/locks";
import { outsideAgent } from "../support/outside";
import { createDatabase } from "../support/postgres";
import { startWatchbill } from "../support/server";
import { endless, latch, refund, replies, useStage } from "../support/stage";

const stage = useStage();

async function startReplica(databaseUrl = stage.server.databaseUrl) {
  const replica = await startWatchbill({ databaseUrl });
  onTestFinished(async () => void (await replica.stop()));
  return replica;
}

test("replicas boot together on an empty database", async () => {
  const databaseUrl = await createDatabase();
  const replicas = await Promise.all([1, 2, 3].map(() => startReplica(databaseUrl)));
  const agent = {
    kind: "Agent",
    name: "one",
    connector: { type: "openai", baseUrl: stage.model.baseUrl, model: "one" },
  };
  await replicas[0].api.post("/apply", { resources: [agent] });
  for (const { api } of replicas) expect((await api.get("/agents")).items).toHaveLength(1);
});

test("a backlog that came in at one replica is shared, and text, decisions and long polls cross", async () => {
  const other = await startReplica();
  const rollCalledSinceJoining = `SELECT FROM pg_stat_activity WHERE datname = current_database()
    AND application_name LIKE 'watchbill-%' AND query LIKE '%AS evicted%' AND query_start > $1`;
  const joinedAt = new Date();
  await stage.until(() => stage.server.sql(rollCalledSinceJoining, [joinedAt])).toHaveLength(2);

  const agent = await stage.agent(() => ({ text: endless(["word "], 400) }), { maxConcurrent: 4 });
  const ids: string[] = [];
  for (let count = 0; count < 6; count++) ids.push(await stage.start({ agent }));
  const working = `SELECT array_agg("runId"::text) AS runs FROM delegation WHERE state = 'working' GROUP BY executor`;
  await stage.until(async () => (await stage.server.sql(working)).map(({ runs }) => runs.length)).toEqual([2, 2]);

  const viewer = connectViewer(other.url, other.token);
  onTestFinished(() => void viewer.socket.close());
  for (const { runs } of await stage.server.sql(working)) await viewer.until(runs[0], "turn.streamed");
  for (const id of ids) await other.api.post(`/runs/${id}/signal`, { type: "cancel" });
  await stage.until(() => stage.model.requests(agent).filter(({ closed }) => !closed)).toEqual([]);

  const outsider = await outsideAgent(stage);
  const asked = await outsider.ask(5000);
  const [item] = await stage.openItems(asked.runId);
  const api = createApiClient(other.url, outsider.token);
  const waiting = api.get(`/gate/${asked.id}?waitSeconds=30`);
  expect(await api.get(`/gate/${asked.id}?waitSeconds=1`)).toMatchObject({ decision: "escalate" });
  await stage.decide(item, { decision: "approve" });
  // Without a notice, a long poll would look again only after 10 s.
  const answer = await Promise.race([waiting, sleep(7000, "no notice came", { ref: false })]);
  expect(answer).toMatchObject({ decision: "approve", cause: "person" });
});

test("a run that stays locked does not keep the reconciler from the others", async () => {
  const agent = await stage.agent(() => ({ hang: true }));
  const ids = [await stage.start({ agent }), await stage.start({ agent })];
  await stage.until(() => stage.model.requests(agent)).toHaveLength(2);
  await stage.server.kill();
  const [{ runId: locked }, { runId: free }] = await stage.server.sql(
    `SELECT "runId" FROM delegation WHERE state = 'working'`,
  );
  const unlock = await holdLocks(stage.server.databaseUrl, `SELECT FROM run WHERE id = '${locked}' FOR UPDATE`);
  await stage.server.restart();
  await stage.until(() => stage.logged(free, "delegation.recovered")).toHaveLength(1);
  await unlock();
  await stage.until(() => stage.logged(locked, "delegation.recovered")).toHaveLength(1);
  for (const id of ids) await stage.signal(id, { type: "cancel" });
});

test("a replica that freezes inside its transactions is taken over, and repeats nothing when it wakes", async () => {
  const [answer, payment] = [latch(), latch()];
  const tool = await stage.allowedTool("pay", {}, () => payment.opened.then(() => ({ body: "paid" })), {
    timeoutSeconds: 600,
  });
  const payer = await stage.agent(replies({ calls: [refund(tool, 5)] }), { tools: [tool] });
  const { capability, agents } = await stage.team([() => answer.opened.then(() => "Done.")]);
  const paying = await stage.start({ agent: payer });
  const ids = await Promise.all([1, 2, 3, 4, 5, 6].map(() => stage.start({ capability })));
  await stage.until(() => [stage.sent(tool).length, stage.model.requests(agents[0]).length]).toEqual([1, 6]);
  const other = await startReplica();

  // Six transactions, each with its run's lock, line up for one trust record, and the sealing of the audit log.
  const unlock = await holdLocks(
    stage.server.databaseUrl,
    "LOCK trust; SELECT pg_advisory_xact_lock(hashtextextended('watchbill:audit', 0))",
  );
  answer.open();
  await stage.until(() => waitingFor(stage.server.databaseUrl, "trust")).toHaveLength(6);
  process.kill(stage.server.pid(), "SIGSTOP");
  try {
    await unlock();
    await vi.waitFor(
      async () => {
        for (const id of ids) expect((await other.api.get(`/runs/${id}`)).status).toBe("succeeded");
        expect((await other.api.get(`/escalations?runId=${paying}`)).items).toMatchObject([
          { kind: "unknown_outcome", status: "open" },
        ]);
      },
      { timeout: 30_000, interval: 250 },
    );
    payment.open();
  } finally {
    process.kill(stage.server.pid(), "SIGCONT");
  }

  await stage.until(async () => (await other.api.get(`/runs/${paying}`)).status).toBe("succeeded");
  await stage.until(async () => (await fetch(`${stage.server.url}/health`)).status).toBe(200);
  expect([stage.sent(tool).length, stage.told(payer)]).toEqual([1, ["paid"]]);
  for (const id of ids) expect(await stage.logged(id, "run.succeeded")).toHaveLength(1);
  expect(await stage.server.api.get("/audit/verify")).toMatchObject({ ok: true });
});
