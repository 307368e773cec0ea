import { expect, onTestFinished, test } from "vitest";
import { holdLocks } from "../support/locks";
import { useNotifying } from "../support/notifying";
import { startWatchbill } from "../support/server";
import { latch, refund, replies } from "../support/stage";

const stage = useNotifying();

const webhook = ({ url }: { url: string }) => stage.notifier({ type: "webhook", url });
const idsOf = ({ hooks }: { hooks: { headers: Record<string, string> }[] }) =>
  hooks.map(({ headers }) => headers["webhook-id"]);
const resend = ({ id }: { id: string }) => stage.server.api.send("POST", `/deliveries/${id}/resend`);
const makeDue = (notifier: string) =>
  stage.server.sql(`UPDATE delivery SET "dueAt" = now() WHERE notifier = $1 AND status = 'retrying'`, [notifier]);

/** One run that opens this many items at once. */
async function holdMany(count: number) {
  const tool = await stage.refundTool();
  const calls = Array.from({ length: count }, (_, index) => refund(tool, 5000, `order ${index}`));
  const id = await stage.start({ agent: await stage.agent(replies({ calls }), { tools: [tool] }) });
  return { id, items: await stage.openItems(id, count) };
}

test("a receiver that fails first gets the same message again, no sooner than it asked", async () => {
  const answers = [
    { status: 500, body: "Down" },
    { status: 429, headers: { "retry-after": "5" } },
  ];
  const receiver = await stage.hookReceiver((_, index) => answers[index]);
  const name = await webhook(receiver);
  await stage.hold();
  await stage.until(() => receiver.hooks).toHaveLength(2);
  const { id, attempts } = await stage.settles(name, "delivered");
  expect(attempts.map(({ message }) => message.replace(/.*HTTP /, ""))).toEqual(["500: Down", "429.", "200."]);
  expect(idsOf(receiver)).toEqual([id, id, id]);
  expect(new Set(receiver.hooks.map(({ raw }) => raw)).size).toBe(1);
  expect(receiver.hooks[2].at - receiver.hooks[1].at).toBeGreaterThanOrEqual(5000);
});

test("a reminder is a delivery of its own", async () => {
  const receiver = await stage.hookReceiver();
  await webhook(receiver);
  const tool = await stage.tool("refund");
  await stage.policy([{ tool, decision: "escalate", expiresInSeconds: 3600 }]);
  const id = await stage.start({ agent: await stage.agent(replies({ calls: [refund(tool, 1)] }), { tools: [tool] }) });
  const [item] = await stage.openItems(id);
  await stage.until(() => receiver.hooks).toHaveLength(1);
  await stage.server.sql(`UPDATE escalation SET "remindAt" = now() WHERE id = $1`, [item.id]);
  await stage.until(receiver.bodies).toMatchObject([
    { type: "opened", id: item.id },
    { type: "reminder", id: item.id, expires_at: item.expiresAt },
  ]);
  expect(new Set(idsOf(receiver)).size).toBe(2);
});

test("a crash between the commit and the send loses nothing", async () => {
  const receiver = await stage.hookReceiver();
  const name = await stage.notifier({ type: "webhook", url: await stage.secret(receiver.url) });
  const tool = await stage.refundTool();
  const agent = await stage.agent(replies({ calls: [refund(tool, 5000)] }), { tools: [tool] });
  // The sender must read the address, so this lock stops it just short of sending.
  const unlock = await holdLocks(stage.server.databaseUrl, "LOCK TABLE secret");
  await stage.openItems(await stage.start({ agent }));
  await stage.server.kill();
  await unlock();
  expect(receiver.hooks).toEqual([]);
  await stage.server.restart();
  const { id } = await stage.settles(name, "delivered");
  expect(idsOf(receiver)).toEqual([id]);
});

test.each(["kill", "stop"] as const)("an attempt that a %s cuts short is made again, under its id", async (end) => {
  const receiver = await stage.hookReceiver((_, index) => (index === 0 ? "hang" : {}));
  const name = await webhook(receiver);
  await stage.hold();
  await stage.until(() => receiver.hooks).toHaveLength(1);
  await stage.server[end]();
  await stage.server.restart();
  const { id, attempts } = await stage.settles(name, "delivered");
  const cause = end === "kill" ? "The server stopped" : "The server shut down";
  expect(attempts).toMatchObject([{ ok: false, message: expect.stringContaining(cause) }, { ok: true }]);
  expect(idsOf(receiver)).toEqual([id, id]);
});

test("hanging receivers hold up no run, no other receiver and no shutdown", async () => {
  const [hanging, healthy] = [await stage.hookReceiver(() => "hang"), await stage.hookReceiver()];
  const silent = await stage.mailReceiver({ onConnect() {} });
  const stuck = [await webhook(hanging), await stage.notifier(silent.connector)];
  await webhook(healthy);
  const { id, items } = await holdMany(12);
  await stage.until(() => [hanging.hooks.length, healthy.hooks.length]).toEqual([8, 12]);
  await stage.server.api.post("/escalations/reject", { ids: items.map((item) => item.id), comment: "No" });
  await stage.reaches(id, "succeeded");
  for (const name of stuck) expect((await stage.log(name)).flatMap(({ attempts }) => attempts)).toEqual([]);

  expect(await stage.server.stop()).toBe(0);
  await stage.server.restart();
  for (const name of stuck) {
    await stage.until(() => stage.log(name)).toMatchObject(Array(12).fill({ status: "skipped" }));
    const attempts = (await stage.log(name)).flatMap(({ attempts }) => attempts);
    expect(attempts).toMatchObject(Array(8).fill({ message: expect.stringContaining("shut down") }));
  }
});

test("two replicas share a backlog, and neither sends what the other has claimed", async () => {
  const replica = await startWatchbill({ databaseUrl: stage.server.databaseUrl });
  onTestFinished(async () => void (await replica.stop()));
  const answer = latch();
  const receiver = await stage.hookReceiver(() => answer.opened.then(() => ({})));
  const name = await webhook(receiver);
  await holdMany(40);
  // Each replica has eight senders, so this many means that both are at work.
  await expect.poll(() => receiver.hooks, { timeout: 14_000 }).toHaveLength(16);
  answer.open();
  await stage.until(() => stage.log(name)).toMatchObject(Array(40).fill({ status: "delivered" }));
  expect([receiver.hooks.length, new Set(idsOf(receiver)).size]).toEqual([40, 40]);
});

test("what is no longer wanted is skipped, with the reason", async () => {
  const receiver = await stage.hookReceiver(() => ({ status: 503, headers: { "retry-after": "3600" } }));
  const [closed, off, removed] = [await webhook(receiver), await webhook(receiver), await webhook(receiver)];
  const [item] = await stage.openItems((await stage.hold()).id);
  for (const name of [closed, off, removed]) {
    const { nextAttemptAt } = await stage.settles(name, "retrying");
    expect(Date.parse(nextAttemptAt ?? "") - Date.now()).toBeGreaterThan(3_000_000);
  }
  await stage.apply({ kind: "Notifier", name: off, enabled: false, connector: { type: "webhook", url: receiver.url } });
  await stage.server.api.delete(`/resources/Notifier/${removed}`);
  await Promise.all([makeDue(off), makeDue(removed)]);
  expect((await stage.settles(off, "skipped")).note).toContain("turned off");
  expect((await stage.settles(removed, "skipped")).note).toContain("removed");

  await stage.decide(item, { decision: "reject" });
  await makeDue(closed);
  const skipped = await stage.settles(closed, "skipped");
  expect(skipped.note).toContain("closed (rejected)");
  expect((await resend(skipped)).status).toBe(409);
  expect(receiver.hooks).toHaveLength(3);
});

test("a delivery fails when its retries are used up, and can then be sent again to mended settings", async () => {
  const broken = await stage.hookReceiver(() => ({ status: 503, headers: { "retry-after": "3600" } }));
  const name = await webhook(broken);
  await stage.hold();
  await stage.settles(name, "retrying");
  await stage.server.sql("UPDATE delivery SET failures = 15 WHERE notifier = $1", [name]);
  await makeDue(name);
  const failed = await stage.settles(name, "failed");

  const mended = await stage.hookReceiver();
  await stage.apply({ kind: "Notifier", name, connector: { type: "webhook", url: mended.url } });
  await resend(failed);
  expect((await stage.settles(name, "delivered")).attempts.map(({ ok }) => ok)).toEqual([false, false, true]);
  const copy = (await resend(failed)).body;
  await stage.until(() => idsOf(mended)).toEqual([failed.id, copy.id]);
  expect(copy.id).not.toBe(failed.id);
});

test("a receiver that is gone for good is not asked twice", async () => {
  const name = await webhook(await stage.hookReceiver(() => ({ status: 410 })));
  await stage.hold();
  expect((await stage.settles(name, "failed")).attempts).toHaveLength(1);
});
