import { expect, test } from "vitest";
import { QUICK_SWEEP } from "../support/server";
import { useStage } from "../support/stage";

const stage = useStage(QUICK_SWEEP);

const outages = async () => (await stage.server.api.get("/dashboard/now")).health.outages;
const allWait = (ids: string[]) => stage.until(async () => (await outages())[0]?.waiting).toBe(ids.length);

async function provider(status = 503, spec: object = {}) {
  const state = { isDown: true };
  const script = () => (state.isDown ? { status, body: { error: { message: "Overloaded" } } } : "Done.");
  const { capability, agents } = await stage.team([script], { maxConcurrent: 2, ...spec });
  return Object.assign(state, { capability, agent: agents[0] });
}

test.each([503, 429])("work waits out an outage of %d, through a restart, and carries on by itself", async (status) => {
  const far = await provider(status);
  const ids = await Promise.all(Array.from({ length: 12 }, () => stage.start({ agent: far.agent })));
  await allWait(ids);
  expect(await outages()).toMatchObject([
    { provider: new URL(stage.model.baseUrl).host, model: far.agent, cause: expect.stringContaining("Overloaded") },
  ]);
  // Two turns met the outage, and the rest have not been let at it one by one.
  const asked = await Promise.all(ids.map((id) => stage.logged(id, "turn.started")));
  expect(asked.filter(({ length }) => length === 0).length).toBeGreaterThan(4);
  expect(await stage.run(ids[11])).toMatchObject({ status: "running" });

  await stage.server.restart();
  far.isDown = false;
  for (const id of ids) expect(await stage.reaches(id, "succeeded")).toMatchObject({ interventions: [] });
  expect(await outages()).toEqual([]);
  expect((await stage.server.api.get(`/agents/${far.agent}`)).trust).toMatchObject([{ samples: 12, score: 0.929 }]);
  expect((await stage.server.api.get("/escalations")).items).toEqual([]);
});

test("a long outage raises one item, which goes when it ends", async () => {
  const far = await provider();
  const ids = await Promise.all([1, 2, 3, 4].map(() => stage.start({ agent: far.agent })));
  await allWait(ids);
  await stage.server.sql("UPDATE outage_wait SET since = since - interval '6 minutes'");
  const items = async () => (await stage.server.api.get(`/escalations?agent=${far.agent}`)).items;
  await stage
    .until(items)
    .toMatchObject([{ kind: "stuck", carriesOn: true, reason: expect.stringContaining("6 minutes") }]);
  const failedTurns = async () =>
    (await Promise.all(ids.map((id) => stage.logged(id, "turn.interrupted")))).flat().length;
  await stage.until(failedTurns).toBeGreaterThan((await failedTurns()) + 1);
  expect(await items()).toHaveLength(1);

  far.isDown = false;
  await stage.server.sql(`UPDATE outage_wait SET since = now(), "retryAt" = now()`);
  for (const id of ids) await stage.reaches(id, "succeeded");
  expect(await items()).toMatchObject([{ status: "void" }]);
});

test("behind an open breaker work goes to another agent at once, and a cancelled run waits no more", async () => {
  const far = await provider();
  const waiting = await stage.start({ agent: far.agent });
  await allWait([waiting]);
  expect(await stage.logged(waiting, "delegation.delayed")).toMatchObject([{ cause: expect.stringContaining("503") }]);

  const spare = await stage.agent(() => "Done.", { capabilities: [{ name: far.capability }] });
  const run = await stage.reaches(await stage.start({ agent: far.agent, capability: far.capability }), "succeeded");
  expect(run.delegations).toMatchObject([{ outcome: "redirected", usage: { inputTokens: 0 } }, { agent: spare }]);
  expect(await stage.logged(run.id, "turn.started")).toHaveLength(1);

  await stage.signal(waiting, { type: "cancel" });
  await stage.until(outages).toEqual([]);
});

test("one task that its provider always fails holds up no other", async () => {
  const agent = await stage.agent(({ lastText }) => (lastText === "Poison" ? { status: 500 } : "Done."));
  const poisoned = await stage.start({ task: "Poison", agent });
  await allWait([poisoned]);
  await stage.reaches(await stage.start({ agent }), "succeeded");
  const { length } = await stage.logged(poisoned, "turn.interrupted");
  await stage.until(async () => (await stage.logged(poisoned, "turn.interrupted")).length).toBeGreaterThan(length);
  const later = await stage.reaches(await stage.start({ agent }), "succeeded");
  expect(await stage.logged(later.id, "delegation.delayed")).toEqual([]);
  await stage.signal(poisoned, { type: "cancel" });
});
