import { expect, test } from "vitest";
import { latch, replies, useStage } from "../support/stage";

const stage = useStage();

const place = (hold: object) => stage.server.api.post("/holds", hold);
const lift = (hold: object) => stage.server.api.post("/holds/lift", hold);
const stateOf = async (id: string) => (await stage.run(id)).delegations[0].state;

async function heldCall() {
  const tool = await stage.tool("pay");
  const agent = await stage.agent(replies({ calls: [{ tool }] }), { tools: [tool] });
  const id = await stage.start({ agent });
  return { tool, agent, id, item: (await stage.openItems(id))[0] };
}

test("pausing everything stops replies, approved calls and new runs, across a crash, and loses none", async () => {
  const answers = [{ hang: true }, "Done."];
  const talker = await stage.agent(() => answers.shift() ?? "Done.");
  const [talking, paying] = [await stage.start({ agent: talker }), await heldCall()];
  await stage.until(() => stage.model.requests(talker)).toHaveLength(1);

  await place({ scope: "all", reason: "Incident" });
  await stage.until(() => stateOf(talking)).toBe("queued");
  await stage.decide(paying.item, { decision: "approve" });
  const fresh = await stage.start({ agent: talker });
  await stage.server.kill();
  await stage.server.restart();

  // The reconciler makes two passes, each of which seals an audit entry, and starts nothing.
  for (const stem of ["first", "second"]) {
    await stage.tool(stem);
    await stage.until(() => stage.server.sql("SELECT FROM audit_entry WHERE seq IS NULL")).toEqual([]);
  }
  expect((await stage.server.api.get("/holds")).items).toMatchObject([{ scope: "all", reason: "Incident" }]);
  expect([stage.sent(paying.tool).length, stage.model.requests(talker).length]).toEqual([0, 1]);

  await lift({ scope: "all" });
  for (const id of [talking, paying.id, fresh]) await stage.reaches(id, "succeeded");
  expect(stage.sent(paying.tool)).toHaveLength(1);
});

test("a quarantined agent is stopped, replaced and passed over, at no cost to its trust", async () => {
  const { capability, agents } = await stage.team([() => ({ hang: true }), () => "Done."]);
  const id = await stage.start({ agent: agents[0], capability });
  await stage.until(() => stage.model.requests(agents[0])).toHaveLength(1);
  await place({ scope: "agent", name: agents[0] });
  expect((await stage.reaches(id, "succeeded")).interventions).toMatchObject([
    { reason: "quarantined", action: "redirect" },
  ]);
  expect((await stage.reaches(await stage.start({ capability }), "succeeded")).delegations).toMatchObject([
    { agent: agents[1] },
  ]);
  expect(stage.model.requests(agents[0])).toMatchObject([{ closed: true }]);
  expect((await stage.server.api.get(`/agents/${agents[0]}`)).trust).toMatchObject([{ samples: 0 }]);
});

test("an approved call does not run once its agent is quarantined", async () => {
  const { tool, agent, id, item } = await heldCall();
  await place({ scope: "agent", name: agent });
  await stage.decide(item, { decision: "approve" });
  expect(await stage.openItems(id)).toMatchObject([{ kind: "stuck", reason: expect.stringContaining("quarantined") }]);
  expect(stage.sent(tool)).toEqual([]);
});

test("an approved call does not run once its tool is quarantined, and the agent is told", async () => {
  const { tool, agent, id, item } = await heldCall();
  await place({ scope: "tool", name: tool });
  await stage.decide(item, { decision: "approve" });
  await stage.reaches(id, "succeeded");
  expect([stage.sent(tool), stage.told(agent)]).toEqual([[], [expect.stringContaining("quarantined")]]);
  expect((await stage.server.api.send("POST", "/holds", { scope: "tool", name: `${tool}x` })).body.message).toContain(
    "did you mean",
  );
});

test("sent calls can be found by tool, agent and an argument's value, page by page", async () => {
  const [tool, held] = [await stage.allowedTool("pay"), await stage.tool("held")];
  const sent = [{ to: { iban: "DE44 5001" }, amount: 80 }, { note: "100% for de44", amount: 800 }, { amount: 8 }];
  const calls = [...sent.map((args) => ({ tool, args })), { tool: held, args: { amount: 80 } }];
  const agent = await stage.agent(replies({ calls }), { tools: [tool, held] });
  await stage.reaches(await stage.start({ agent }), "waiting");

  const search = (query: object) => stage.server.api.get(`/calls?${new URLSearchParams({ agent, ...query })}`);
  const amounts = async (query: object) => (await search(query)).items.map(({ args }) => args.amount);
  expect(await amounts({})).toEqual([8, 800, 80]);
  expect(await amounts({ value: "80" })).toEqual([80]);
  expect(await amounts({ value: "de44" })).toEqual([800, 80]);
  expect(await amounts({ value: "de44", argument: "to" })).toEqual([80]);
  expect(await amounts({ value: "%" })).toEqual([800]);
  expect(await amounts({ value: "amount" })).toEqual([]);
  expect(await amounts({ tool: held })).toEqual([]);
  expect(await amounts({ cursor: (await search({ limit: 2 })).nextCursor })).toEqual([80]);
});

test("work that a quarantined agent handed on has no effects without a person", async () => {
  const quarantined = latch();
  const tool = await stage.allowedTool("pay");
  const { capability, agents } = await stage.team([() => quarantined.opened.then(() => ({ calls: [{ tool }] }))], {
    tools: [tool],
  });
  const lead = await stage.agent(replies({ calls: [{ tool: "delegate", args: { capability, task: "Pay" } }] }), {
    delegatesTo: [capability],
  });
  const id = await stage.start({ agent: lead });
  await stage.until(() => stage.model.requests(agents[0])).toHaveLength(1);
  await place({ scope: "agent", name: lead });
  quarantined.open();
  expect(await stage.openItems(id)).toMatchObject([
    { kind: "approval", reason: expect.stringContaining("quarantined") },
  ]);
});

test("a call that may have happened is not dropped when its tool is quarantined before it is sent again", async () => {
  const disabled = latch();
  const tool = await stage.allowedTool("put", { effect: "idempotent" }, () =>
    disabled.opened.then(() => ({ status: 500 })),
  );
  const id = await stage.start({ agent: await stage.agent(replies({ calls: [{ tool }] }), { tools: [tool] }) });
  await stage.until(() => stage.sent(tool)).toHaveLength(1);
  await place({ scope: "tool", name: tool });
  disabled.open();
  expect(await stage.openItems(id)).toMatchObject([{ kind: "unknown_outcome", attempts: 1 }]);
});

test("an output approved during a pause is delivered only on resume", async () => {
  const id = await stage.start({ agent: await stage.agent(() => "Draft"), review: "always" });
  const [item] = await stage.openItems(id);
  await stage.signal(id, { type: "pause" });
  await stage.decide(item, { decision: "approve", output: "Final" });
  expect((await stage.run(id)).status).toBe("paused");
  await stage.signal(id, { type: "resume" });
  expect((await stage.reaches(id, "succeeded")).output).toBe("Final");
});
