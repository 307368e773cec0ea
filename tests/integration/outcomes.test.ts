import { expect, test } from "vitest";
import { OFF_TOPIC, TASK } from "../support/prose";
import { replies, useStage } from "../support/stage";

const stage = useStage();
const api = () => stage.server.api;

const BREAD = OFF_TOPIC.join("");
const trustOf = async (agent: string) => (await api().get(`/agents/${agent}`)).trust[0];
const finish = async (request: object) => stage.reaches(await stage.start({ task: TASK, ...request }), "succeeded");
const summaryOf = (id: string) => api().get(`/reports/summary?runId=${id}`);
const feedback = (id: string, body: object) => api().send("POST", `/runs/${id}/feedback`, body);

test("feedback replaces an outcome in trust and in reports, and later feedback replaces that", async () => {
  const { capability, agents } = await stage.team([() => "Done."]);
  const { id } = await finish({ capability });
  const good = await trustOf(agents[0]);

  const { body: run } = await feedback(id, { ok: false, comment: "The customer never got it" });
  const given = { ok: false, comment: "The customer never got it", by: { name: expect.any(String) } };
  expect(run).toMatchObject({
    status: "succeeded",
    feedback: given,
    delegations: [{ outcome: "succeeded", feedback: given }],
  });
  expect(await trustOf(agents[0])).toMatchObject({ samples: 1, score: 0.333 });
  expect(await summaryOf(id)).toMatchObject({
    completed: 0,
    failed: 1,
    topFailureReasons: [{ reason: "rejected", count: 1 }],
  });
  expect((await api().get(`/agents/${agents[0]}/trust`)).items).toMatchObject([
    { succeeded: false, source: "feedback" },
  ]);
  await stage.until(async () => (await api().get(`/audit?runId=${id}&category=trust`)).items).toHaveLength(1);

  await feedback(id, { ok: true });
  expect(await trustOf(agents[0])).toEqual(good);
  expect(await summaryOf(id)).toMatchObject({ completed: 1, failed: 0 });
});

test("feedback on a run is on its last agent, unless it names another", async () => {
  const { agents } = await stage.team([() => "Done.", () => "Done."]);
  const run = await finish({ pattern: "pipeline", steps: agents.map((agent) => ({ agent })) });
  const scores = async () => (await Promise.all(agents.map(trustOf))).map(({ score }) => score > 0.5);
  await feedback(run.id, { ok: false });
  expect(await scores()).toEqual([true, false]);
  await feedback(run.id, { ok: false, delegationId: run.delegations[0].id });
  expect(await scores()).toEqual([false, false]);
});

test("feedback is refused for work that has not ended, or is another run's", async () => {
  const ended = await finish({ agent: await stage.agent(() => "Done.") });
  const id = await stage.start({ agent: await stage.agent(() => ({ hang: true })) });
  const [open] = (await stage.reaches(id, "running")).delegations;
  expect((await feedback(id, { ok: true })).status).toBe(409);
  expect((await feedback(id, { ok: true, delegationId: open.id })).status).toBe(409);
  expect((await feedback(ended.id, { ok: true, delegationId: open.id })).status).toBe(400);
  await stage.signal(id, { type: "cancel" });
});

test("delivering a stopped answer unchanged is a false alarm, and clears every agent that it stopped", async () => {
  const { capability, agents } = await stage.team([() => BREAD, () => BREAD]);
  const id = await stage.start({ task: TASK, agent: agents[0], capability });
  const [item] = await stage.openItems(id);
  expect((await trustOf(agents[0])).score).toBeLessThan(0.5);
  await stage.decide(item, { decision: "approve", output: item.lastOutput.trim() });

  const run = await stage.reaches(id, "succeeded");
  expect(new Set(run.interventions.map(({ result }) => result))).toEqual(new Set(["false_alarm"]));
  expect(run.delegations[1].outcome).toBe("succeeded");
  expect(await Promise.all(agents.map(trustOf))).toMatchObject([
    { score: 0.5, samples: 0 },
    { score: 0.667, samples: 1 },
  ]);
  expect((await summaryOf(id)).supervision).toContainEqual(
    expect.objectContaining({ reason: "off_topic", action: "correct", falseAlarms: 6, recovered: 0, notRecovered: 0 }),
  );
});

test("good feedback on work that a monitor stopped, or only observed, is a false alarm too", async () => {
  const { capability, agents } = await stage.team([() => BREAD, () => "Done."]);
  const stopped = await finish({
    agent: agents[0],
    capability,
    thresholds: await stage.thresholds({ maxCorrections: 0 }),
  });
  const cleared = await feedback(stopped.id, { ok: true, delegationId: stopped.delegations[0].id });
  expect(cleared.body.interventions).toMatchObject([{ action: "redirect", result: "false_alarm" }]);
  expect(await trustOf(agents[0])).toMatchObject({ score: 0.667, samples: 1 });

  const observed = await finish({ agent: agents[0], thresholds: await stage.thresholds({ observe: ["off_topic"] }) });
  expect((await feedback(observed.id, { ok: true })).body.interventions).toMatchObject([{ result: "false_alarm" }]);
});

test("an answer that a reviewer has to edit counts against its agent", async () => {
  const { capability, agents } = await stage.team([() => "Done."], { review: "always" });
  for (const output of ["Done.", "Done, and sorry for the wait."]) {
    const id = await stage.start({ capability });
    await stage.decide((await stage.openItems(id))[0], { decision: "approve", output });
    await stage.reaches(id, "succeeded");
  }
  expect((await api().get(`/agents/${agents[0]}/trust`)).items).toMatchObject([
    { succeeded: false, source: "review" },
    { succeeded: true },
  ]);
});

test("an agent that fails its tests loses trust, and its tests still finish", async () => {
  const tests = Array.from({ length: 8 }, (_, index) => ({
    name: `t${index}`,
    task: "Add 2 and 2",
    expect: { equals: "4" },
  }));
  const spec = { capabilities: [{ name: stage.unique("sums"), tests }], maxConcurrent: 1 };
  const agents = [await stage.agent(() => "4", spec), await stage.agent(() => "5", spec)];
  for (const agent of agents) {
    await api().post(`/agents/${agent}/tests`);
    await stage.until(async () => (await api().get(`/agents/${agent}/tests`)).items[0].coverage).not.toBeNull();
  }
  expect(await Promise.all(agents.map(trustOf))).toMatchObject([
    { samples: 8, score: 0.9 },
    { samples: 8, score: 0.1 },
  ]);

  // Only a real test is spared the review that low trust brings.
  expect(await stage.openItems(await stage.start({ agent: agents[1], labels: { test: "t0" } }))).toMatchObject([
    { kind: "review" },
  ]);
});

test("trust can be reset, and the audit log keeps what it was", async () => {
  const { capability, agents } = await stage.team([() => "Done."]);
  const { id } = await finish({ capability });
  await api().post(`/agents/${agents[0]}/trust/reset`, { reason: "A new model" });
  await feedback(id, { ok: false });
  expect(await trustOf(agents[0])).toEqual({ capability, score: 0.5, samples: 0 });
  await stage
    .until(async () =>
      (await api().get("/audit?category=trust")).items.findLast(({ action }) => action === "trust.reset"),
    )
    .toMatchObject({
      subject: agents[0],
      details: { reason: "A new model", was: [{ capability, score: 0.667, samples: 1 }] },
    });
  expect((await api().send("POST", "/agents/nobody/trust/reset", {})).status).toBe(404);
});

test("a new agent of an old name gets nothing of the old one's record", async () => {
  const { capability, agents } = await stage.team([() => "Done."]);
  const { id } = await finish({ capability });
  const spec = await api().get(`/resources/Agent/${agents[0]}`);
  await api().delete(`/resources/Agent/${agents[0]}`);
  await stage.apply(spec);
  await feedback(id, { ok: true });
  expect(await trustOf(agents[0])).toEqual({ capability, score: 0.5, samples: 0 });
  expect((await api().post(`/agents/${agents[0]}/calibrate`)).evidence.runs).toBe(0);
});

test("an agent works under its own thresholds, unless the run names a set", async () => {
  const thresholds = await stage.thresholds({ driftMax: 1 });
  const agent = await stage.agent(replies(BREAD), { thresholds });
  expect(await finish({ agent })).toMatchObject({ output: BREAD, delegations: [{ thresholds }] });
  expect(await finish({ agent, thresholds: "default" })).toMatchObject({
    output: "Done.",
    delegations: [{ thresholds: "default" }],
  });
  expect((await api().send("DELETE", `/resources/Thresholds/${thresholds}`)).status).toBe(409);
  await expect(stage.agent(() => "", { thresholds: "absent" })).rejects.toThrow("no Thresholds named");
});

test("an answer that was cut off and let through is not one of an agent's good runs", async () => {
  const thresholds = await stage.thresholds({ observe: ["incomplete"] });
  const agent = await stage.agent(() => ({ text: "The parcel was", finishReason: "length" }), { thresholds });
  expect(await finish({ agent })).toMatchObject({ partial: true });
  expect((await api().post(`/agents/${agent}/calibrate`)).evidence.runs).toBe(0);
});

test("a draft does not take the name of a set that a template uses", async () => {
  const thresholds = await stage.thresholds({});
  const [agent, other] = [await stage.agent(() => "Done.", { thresholds }), await stage.agent(() => "Done.")];
  const draftName = async () => (await api().post(`/agents/${agent}/calibrate`)).resource.name;
  expect(await draftName()).toBe(thresholds);
  await api().put("/templates/weekly", { request: { agent: other, task: "Report", thresholds } });
  expect(await draftName()).toBe(agent);
});

test("thresholds are drafted from an agent's good runs, can be backtested, and are not stored", async () => {
  const thresholds = await stage.thresholds({ maxTokens: 1000 });
  let output = 0;
  const agent = await stage.agent(() => ({ text: "Done.", usage: { input: 1, output } }), { thresholds });
  const other = await stage.agent(() => "Done.", { thresholds });
  await finish({ agent: other });
  const ids = [];
  for (output of [300, 900, 990]) ids.push((await finish({ agent })).id);
  await feedback(ids[2], { ok: false });

  const { resource, evidence } = await api().post(`/agents/${agent}/calibrate`);
  expect(resource).toMatchObject({
    kind: "Thresholds",
    name: agent,
    maxTokens: 2700,
    maxSeconds: null,
    maxIdleSeconds: 600,
  });
  expect(evidence).toMatchObject({ runs: 2, basedOn: thresholds });
  expect(evidence.limits).toContainEqual({ limit: "maxTokens", current: 1000, suggested: 2700, values: [300, 900] });
  expect((await api().send("GET", `/resources/Thresholds/${agent}`)).status).toBe(404);

  const { id } = await api().post("/backtests", { draft: { ...resource, maxTokens: 4 }, agent });
  await stage
    .until(() => api().get(`/backtests/${id}`))
    .toMatchObject({ status: "finished", done: 3, findings: [{ effect: "maxTokens", count: 3 }] });
  await stage.apply(resource);
});
