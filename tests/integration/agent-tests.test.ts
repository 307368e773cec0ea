import { expect, test } from "vitest";
import { refund, replies, useStage } from "../support/stage";

const stage = useStage();
const api = () => stage.server.api;

const latest = async (agent: string) => (await api().get(`/agents/${agent}/tests`)).items[0];

async function measured(agent: string) {
  await stage.until(async () => (await latest(agent)).coverage).not.toBeNull();
  return latest(agent);
}

function withTests(...expectations: object[]) {
  const tests = expectations.map((expected, index) => ({ name: `t${index}`, task: "Do the task", expect: expected }));
  return { capabilities: [{ name: stage.unique("skill"), testCoverage: 0.9, tests }] };
}

async function rowOf(capability: string) {
  return (await api().get("/capabilities")).items.find(({ name }: { name: string }) => name === capability);
}

test("each kind of expectation can pass and fail, and the figure goes stale when the agent changes", async () => {
  const [tool, unused] = [await stage.refundTool(), await stage.tool("unused")];
  const spec = withTests(
    ...[{ contains: "Paid" }, { equals: "Paid 40." }, { regex: "d \\d+" }, { tools: [tool] }],
    ...[{ contains: "paid" }, { equals: "Paid" }, { regex: "^\\d" }, { contains: "Paid", tools: [unused] }],
  );
  const agent = await stage.agent(replies({ calls: [refund(tool, 40)] }, "Paid 40.\n"), {
    ...spec,
    tools: [tool, unused],
  });
  await api().post(`/agents/${agent}/tests`);
  const { results, ...figure } = await measured(agent);
  expect(figure).toMatchObject({ coverage: 0.5, agentVersion: 1, stale: false, measuredAt: expect.any(String) });
  expect(results.map(({ reasons }: { reasons: string[] }) => reasons.join())).toEqual([
    ...["", "", "", ""],
    'The answer does not contain "paid".',
    'The answer is "Paid 40.", not "Paid".',
    'The answer does not match "^\\d".',
    `No call to ${unused} succeeded.`,
  ]);
  expect((await stage.run(results[0].runId)).labels).toEqual({ test: "t0" });
  expect(await rowOf(figure.capability)).toMatchObject({
    gaps: ["single_holder", "failing"],
    holders: [{ agent, declared: 0.9, tests: 8, trust: { samples: 8 }, measured: { coverage: 0.5 } }],
  });

  await stage.apply({ ...(await api().get(`/resources/Agent/${agent}`)), instructions: "Be brief." });
  expect(await latest(agent)).toMatchObject({ coverage: 0.5, agentVersion: 1, stale: true });
  expect((await rowOf(figure.capability)).gaps).toEqual(["single_holder", "untested"]);
});

test("a test waits at the gate through a restart, and asking twice pays once", async () => {
  const tool = await stage.refundTool();
  const agent = await stage.agent(replies({ calls: [refund(tool, 5000)] }), {
    ...withTests({ tools: [tool] }),
    tools: [tool],
  });
  const start = () => api().send("POST", `/agents/${agent}/tests`, {});
  await Promise.all([start(), start(), start()]);
  expect((await start()).status).toBe(409);
  expect((await api().get(`/runs?agent=${agent}`)).items).toHaveLength(1);
  const [item] = await stage.openItems((await latest(agent)).results[0].runId);
  await stage.server.restart();
  expect(await latest(agent)).toMatchObject({
    coverage: null,
    results: [{ verdict: "pending", runStatus: "waiting" }],
  });
  await stage.decide(item, { decision: "approve" });
  expect((await measured(agent)).coverage).toBe(1);
  expect(stage.sent(tool)).toHaveLength(1);
});

test("an answer that a person put right is not the agent's pass", async () => {
  const agent = await stage.agent(replies("No."), { ...withTests({ equals: "Yes." }), review: "always" });
  const { items } = await api().post(`/agents/${agent}/tests`);
  const [item] = await stage.openItems(items[0].results[0].runId);
  await stage.decide(item, { decision: "approve", output: "Yes." });
  expect((await measured(agent)).results).toMatchObject([{ reasons: ["A person wrote or edited the answer."] }]);
});

test("a test that checks nothing, or could never pass, is refused in place", async () => {
  for (const [expected, fault] of [
    [{}, "expect: must set contains"],
    [{ regex: "(?=a)" }, "expect.regex: is not a valid RE2 pattern"],
    [{ tools: ["absent"] }, 'expect.tools: the agent has no tool named "absent"'],
  ] as const) {
    await expect(
      stage.agent(replies(), withTests(expected)).catch(({ message }) => message.replaceAll("\\", "")),
    ).resolves.toContain(fault);
  }
});

test("the sample clerk passes its tests", async () => {
  await api().post("/samples");
  await api().post("/agents/sample-refund-clerk/tests");
  expect((await measured("sample-refund-clerk")).results).toMatchObject(Array(3).fill({ verdict: "passed" }));
});

test("the matrix finds what is wanted and not held, and holders that cannot work", async () => {
  const lead = await stage.agent(replies(), { delegatesTo: ["handed"] });
  await stage.start({ capability: "asked" });
  const steps = [{ name: "one", action: { capability: "planned" } }];
  await api().put("/templates/plan", { request: { pattern: "saga", task: "Go", steps, labels: { capability: "no" } } });
  expect(await rowOf("handed")).toMatchObject({ gaps: ["unheld"], demand: { agents: [lead] } });
  expect(await rowOf("asked")).toMatchObject({ gaps: ["unheld"], demand: { runs: 1 } });
  expect(await rowOf("planned")).toMatchObject({ gaps: ["unheld"], demand: { templates: ["plan"] } });
  expect(await rowOf("no")).toBeUndefined();

  const { capability, agents } = await stage.team([replies(), replies()]);
  expect((await rowOf(capability)).gaps).toEqual(["untested"]);
  await stage.apply({ ...(await api().get(`/resources/Agent/${agents[0]}`)), enabled: false });
  await api().post("/holds", { scope: "agent", name: agents[1] });
  expect(await rowOf(capability)).toMatchObject({
    gaps: ["unavailable"],
    holders: [{ standing: "disabled" }, { standing: "quarantined" }],
  });
});
