import { expect, test } from "vitest";
import { replies, useStage } from "../support/stage";

const stage = useStage();

const trustOf = async (agent: string) => (await stage.server.api.get(`/agents/${agent}`)).trust;

/** An agent whose last five tasks were blocked. Any other task makes one call that policy approves. */
async function distrusted() {
  const [pay, wipe] = [await stage.allowedTool("pay"), await stage.tool("wipe")];
  await stage.policy([{ tool: wipe, decision: "block" }]);
  const script = ({ turn, lastText }) => (turn > 0 ? "Paid." : { calls: [{ tool: lastText === "Wipe" ? wipe : pay }] });
  const { capability, agents } = await stage.team([script], { tools: [pay, wipe] });
  const ids = await Promise.all(Array.from({ length: 5 }, () => stage.start({ task: "Wipe", capability })));
  for (const id of ids) await stage.reaches(id, "failed");
  return { pay, capability, agent: agents[0] };
}

test("trust starts at 0.5, and each change names the delegation that caused it", async () => {
  const { capability, agents } = await stage.team([() => "Done."]);
  expect(await trustOf(agents[0])).toEqual([{ capability, score: 0.5, samples: 0 }]);
  const run = await stage.reaches(await stage.start({ capability }), "succeeded");
  const [{ score, samples }] = await trustOf(agents[0]);
  expect([score > 0.5, samples]).toEqual([true, 1]);
  expect((await stage.server.api.get(`/agents/${agents[0]}/trust`)).items).toMatchObject([
    { runId: run.id, delegationId: run.delegations[0].id, succeeded: true, before: 0.5 },
  ]);
});

test("cancellations and outages do not count, and an outage is redirected", async () => {
  const { capability, agents } = await stage.team([
    ({ lastText }) => (lastText === "Hang" ? { hang: true } : { status: 503, headers: { "retry-after": "0" } }),
    () => "Done.",
  ]);
  const cancelled = await stage.start({ task: "Hang", agent: agents[0], capability });
  await stage.reaches(cancelled, "running");
  await stage.signal(cancelled, { type: "cancel" });
  const run = await stage.reaches(await stage.start({ agent: agents[0], capability }), "succeeded");
  expect(run.delegations).toMatchObject([
    { outcome: "redirected", failure: { reason: "agent_error" } },
    { agent: agents[1] },
  ]);
  expect(await trustOf(agents[0])).toMatchObject([{ samples: 0 }]);
});

test("low trust holds the effects that policy would approve, and the output", async () => {
  const { pay, capability, agent } = await distrusted();
  expect(await trustOf(agent)).toMatchObject([{ samples: 5 }]);
  const id = await stage.start({ capability });
  const [approval] = await stage.openItems(id);
  expect(approval).toMatchObject({ kind: "approval", reason: expect.stringContaining("below 0.4") });
  expect(stage.sent(pay)).toEqual([]);
  await stage.decide(approval, { decision: "approve" });

  const [review] = await stage.openItems(id);
  expect(review).toMatchObject({ kind: "review", lastOutput: "Paid." });
  expect((await stage.run(id)).output).toBeNull();
  await stage.decide(review, { decision: "approve", output: "Paid in full." });
  expect((await stage.reaches(id, "succeeded")).output).toBe("Paid in full.");
});

test("with trust switched off, nothing is held and nothing is learnt", async () => {
  const { capability, agent } = await distrusted();
  const thresholds = await stage.thresholds({ trust: { enabled: false } });
  await stage.reaches(await stage.start({ capability, thresholds }), "succeeded");
  expect(await trustOf(agent)).toMatchObject([{ samples: 5 }]);
});

test("a review can send an answer back, and then reject it", async () => {
  const agent = await stage.agent(replies("First", "Second"), { review: "always" });
  const id = await stage.start({ agent });
  await stage.decide((await stage.openItems(id))[0], { decision: "retry", comment: "Be kinder" });
  const [again] = await stage.openItems(id);
  expect([again.lastOutput, stage.model.requests(agent)[1].lastText]).toEqual([
    "Second",
    expect.stringContaining("Be kinder"),
  ]);
  await stage.decide(again, { decision: "reject" });
  expect((await stage.reaches(id, "failed")).failure.reason).toBe("rejected");
});

test("a reviewer agent can deliver an answer, and anything but its yes goes to a person", async () => {
  const reviewer = await stage.agent(({ lastText }) =>
    JSON.stringify({ approve: lastText.includes("Polite"), reason: "Tone" }),
  );
  const request = {
    agent: await stage.agent(({ lastText }) => lastText),
    review: "always",
    thresholds: await stage.thresholds({ reviewer }),
  };
  const polite = await stage.start({ ...request, task: "Polite" });
  await stage.reaches(polite, "succeeded");
  expect(await stage.logged(polite, "output.approved")).toMatchObject([{ reviewer }]);
  const rude = await stage.start({ ...request, task: "Rude" });
  expect(await stage.openItems(rude)).toMatchObject([{ kind: "review", reason: expect.stringContaining("Tone") }]);
});
