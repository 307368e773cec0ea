import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { type A2aOptions, type A2aStep, startA2aAgent } from "../support/a2a";
import { outsideAgent } from "../support/outside";
import { useStage } from "../support/stage";

const stage = useStage();

/** An A2A worker whose tasks stay open until the test ends them, while the test makes its calls to the gate. */
async function launch(options: A2aOptions = {}, request: object = {}) {
  const endings: ((step: A2aStep) => void)[] = [];
  const far = await startA2aAgent(async function* () {
    yield await new Promise<A2aStep>((resolve) => endings.push(resolve));
  }, options);
  onTestFinished(far.close);
  const worker = await outsideAgent(stage, {}, { connector: { type: "a2a", url: far.url }, maxConcurrent: 1 });
  const id = await stage.start({ agent: worker.agent, ...request });
  const hasTasks = (count: number) => stage.until(() => endings.length).toBe(count);
  await hasTasks(1);
  if (!options.reticent) await stage.until(() => stage.logged(id, "remote.attached")).toHaveLength(1);
  const { session } = (far.received[0].metadata as { watchbill: { session: string } }).watchbill;
  const ask = (amount: number, more: object = {}) => worker.ask(amount, { session, ...more });
  async function run(call: { id: string }) {
    expect((await worker.claim(call)).status).toBe(200);
    expect((await worker.report(call, { ok: true, output: "Receipt 7" })).status).toBe(200);
  }
  const finish = (task = 0) => endings[task](options.reticent ? { reply: "Refunded." } : { write: "Refunded." });
  return { ...worker, far, id, ask, run, finish, hasTasks };
}

test("a held call parks the delegation, frees its slot and survives a crash, and the task is sent once", async () => {
  const { far, id, agent, ask, wait, run, finish, hasTasks } = await launch();
  const call = await ask(5000);
  expect(call).toMatchObject({ decision: "escalate", runId: id });
  await stage.reaches(id, "waiting");

  const other = await stage.start({ agent });
  await hasTasks(2);
  finish(1);
  await stage.reaches(other, "succeeded");

  await stage.server.kill();
  await stage.server.restart();
  await stage.decide((await stage.openItems(id))[0], { decision: "approve", args: { order: "1042", amount: 800 } });
  expect(await wait(call)).toMatchObject({ decision: "approve", args: { amount: 800 } });
  await run(call);
  finish();
  expect((await stage.reaches(id, "succeeded")).output).toBe("Refunded.");
  expect([far.received.length, far.cancelled]).toEqual([2, []]);
});

test.each<A2aOptions>([{}, { reticent: true }])("the clocks stop while a person decides: %o", async (options) => {
  const thresholds = await stage.thresholds({ maxSeconds: 5, maxIdleSeconds: 5 });
  const { id, ask, run, finish } = await launch(options, { thresholds });
  const call = await ask(5000);
  // Outlasting the limits is the point.
  await sleep(5200);
  await stage.decide((await stage.openItems(id))[0], { decision: "approve" });
  await run(call);
  finish();
  await stage.reaches(id, "succeeded");
  expect(await stage.logged(id, "intervention.made")).toEqual([]);
});

test.each<A2aOptions>([{}, { reticent: true }])("a block fails the run before any more runs: %o", async (options) => {
  const { id, ask, claim, finish } = await launch(options);
  const earlier = await ask(10);
  expect((await ask(200_000)).decision).toBe("block");
  expect((await claim(earlier)).status).toBe(409);
  expect((await ask(20)).decision).toBe("block");
  finish();
  expect((await stage.reaches(id, "failed")).failure.reason).toBe("blocked");
});

test("a task that is started again repeats no effect, and loses no approval", async () => {
  const { id, ask, claim, run, finish, hasTasks } = await launch();
  await run(await ask(800));
  const unclaimed = await ask(50);
  await ask(5000, { callId: "large" });
  await stage.signal(id, { type: "steer", message: "Be polite" });
  await stage.decide((await stage.openItems(id))[0], { decision: "approve" });
  await hasTasks(2);

  expect(await ask(800)).toMatchObject({ decision: "block", reason: expect.stringContaining("Receipt 7") });
  const anew = await ask(50);
  expect((await claim(unclaimed)).status).toBe(409);
  await run(anew);
  await run(await ask(5000, { callId: "large" }));
  finish(1);
  await stage.reaches(id, "succeeded");
});

test("a redirect waits for a claimed call, withdraws a held one and refuses later ones", async () => {
  const { far, id, ask, wait, claim, report } = await launch();
  const redirect = { type: "redirect", agent: await stage.agent(() => "Taken over.") };
  const claimed = await ask(800);
  await claim(claimed);
  expect((await stage.signal(id, redirect)).status).toBe(409);
  await report(claimed, { ok: true, output: "Receipt 7" });

  const held = await ask(5000);
  expect((await stage.signal(id, redirect)).status).toBe(200);
  expect([(await wait(held)).decision, (await ask(20)).decision]).toEqual(["block", "block"]);
  expect((await stage.reaches(id, "succeeded")).output).toBe("Taken over.");
  expect(JSON.stringify(stage.model.requests(redirect.agent))).toContain("Receipt 7");
  await stage.openItems(id, 0);
  await stage.until(() => far.cancelled).toHaveLength(1);
});

test.each(["a person", "a late result"])("an answer waits until %s settles a claimed call", async (settler) => {
  const { id, ask, claim, report, finish } = await launch();
  const [claimed, unclaimed] = [await ask(800), await ask(50)];
  await claim(claimed);
  finish();
  const [item] = await stage.openItems(id);
  expect(item.kind).toBe("unknown_outcome");
  await stage.reaches(id, "waiting");
  expect([(await claim(unclaimed)).status, (await ask(20)).decision]).toEqual([409, "block"]);

  if (settler === "a person") await stage.decide(item, { decision: "approve" });
  else await report(claimed, { ok: true });
  expect((await stage.reaches(id, "succeeded")).output).toBe("Refunded.");
  await stage.openItems(id, 0);
});

test("a worker that is stuck and will not be cancelled gets no more calls", async () => {
  const thresholds = await stage.thresholds({ maxIdleSeconds: 4, maxCorrections: 0 });
  const { id, ask } = await launch({ stubborn: true }, { thresholds });
  expect(await stage.openItems(id)).toMatchObject([{ kind: "stuck" }]);
  expect((await ask(20)).decision).toBe("block");
});

test("the id of a delegation that was not sent over A2A is only a session's name", async () => {
  const outsider = await outsideAgent(stage);
  const { runId } = await outsider.ask(5);
  const session = (await stage.events(runId)).find(({ type }) => type === "call.proposed")?.delegationId;
  await outsider.close();
  const asked = await outsider.ask(6, { session });
  expect(asked.decision).toBe("approve");
  expect(asked.runId).not.toBe(runId);
});

test("a saga is not undone while its worker may still be running a claimed call", async () => {
  const far = await startA2aAgent(async function* () {
    yield await new Promise<A2aStep>(() => {});
  });
  onTestFinished(far.close);
  const worker = await outsideAgent(stage, {}, { connector: { type: "a2a", url: far.url } });
  const tool = await stage.allowedTool("book");
  const steps = [
    { name: "book", action: { tool, args: { do: "book" } }, compensation: { tool, args: { do: "undo" } } },
    { name: "pay", action: { agent: worker.agent } },
  ];
  const id = await stage.start({ pattern: "saga", steps });
  await stage.until(() => stage.logged(id, "remote.attached")).toHaveLength(1);
  const call = await worker.ask(10, { session: (await stage.run(id)).delegations.at(-1).id });
  await worker.claim(call);
  await stage.signal(id, { type: "cancel" });
  await stage.reaches(id, "waiting");
  expect(stage.sent(tool)).toHaveLength(1);
  await worker.report(call, { ok: true });
  await stage.reaches(id, "cancelled");
  expect(stage.sent(tool)).toHaveLength(2);
});
