import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import type { ModelRequest } from "../support/model";
import { latch } from "../support/stage";
import { readExample, useDesk } from "./desk";
import { offers, playStaff } from "./staff";

const desk = useDesk();
const resources = await readExample("workers.yaml");
const names: string[] = resources.map(({ name }) => name);
const workers: Record<string, Awaited<ReturnType<typeof desk.launch>>> = {};

const addressOf = (name: string) => workers[name].output.stdout.match(/serving at (\S+)\n/)?.[1];

beforeAll(async () => {
  await desk.apply(...(await readExample("gate.yaml")), ...resources);
  for (const name of names) workers[name] = await desk.launch(name.replace("-", "_"), name, ["--serve", "0"]);
  for (const resource of resources) {
    const worker = workers[resource.name];
    const url = await worker.before(vi.waitUntil(() => addressOf(resource.name), { timeout: 120_000 }));
    await desk.apply({ ...resource, connector: { type: "a2a", url } });
  }
});
afterEach(async () => {
  for (const worker of Object.values(workers)) expect(await worker.strays()).toEqual([]);
});
afterAll(() => Promise.all(Object.values(workers).map((worker) => worker.stop())));

test("one pipeline mixes the three frameworks, with their gated calls inside it", async () => {
  const [pipeline] = await readExample("pipeline.yaml");
  const id = await desk.start(pipeline);

  const piano = await desk.askedAbout("1042");
  expect(piano).toMatchObject({ runId: id, agent: "langgraph-team", call: { args: { amount: 5000 } } });
  await desk.decide(piano, { decision: "approve", args: { order: "1042", amount: 800 } });

  const delivery = await desk.askedAbout("1043");
  expect(delivery).toMatchObject({ runId: id, agent: "crewai-hierarchy", call: { args: { amount: 1500 } } });
  await desk.decide(delivery, { decision: "reject", comment: "The delivery was on time" });

  const run = await desk.reaches(id, "succeeded");
  expect(run.result.outputs).toEqual([
    { agent: "langgraph-team", output: expect.stringContaining("Refunded 800 on order 1042.") },
    { agent: "crewai-hierarchy", output: expect.stringContaining("The delivery was on time") },
    { agent: "autogen-chat", output: "Dear customer: Refunded 90 on order 1044." },
  ]);
  expect(await Promise.all(names.map((name) => workers[name].ledger()))).toEqual([
    [{ order: "1042", amount: 800 }],
    [],
    [{ order: "1044", amount: 90 }],
  ]);
  expect(await desk.logged(id, "call.proposed")).toHaveLength(3);
  expect(JSON.stringify(desk.model.requests(workers["autogen-chat"].model)[0].messages)).toContain("Refunded 800");
});

describe.each(names)("%s", (agent) => {
  const prompts = (text: string) =>
    desk.model.requests(workers[agent].model).filter(({ messages }) => JSON.stringify(messages).includes(text));
  const paid = async (order: string) => (await workers[agent].ledger()).filter((line) => line.order === order);

  /** Starts a small refund, and leaves the first model request that `holds` unanswered until `release` is called. */
  async function startHeld(order: string, holds: (request: ModelRequest) => boolean) {
    const [reached, released] = [latch(), latch()];
    desk.model.script(workers[agent].model, async (request) => {
      if (holds(request)) {
        desk.model.script(workers[agent].model, playStaff);
        reached.open();
        await released.opened;
      }
      return playStaff(request);
    });
    const id = await desk.start({ agent, task: `Refund 40 on order ${order}.` });
    await workers[agent].before(reached.opened);
    return { id, release: released.open };
  }

  /** The worker's own view of the tasks that mention this order. */
  async function statesOf(order: string): Promise<string[]> {
    const response = await fetch(`${addressOf(agent)}`, {
      method: "POST",
      headers: { "content-type": "application/json", "a2a-version": "1.0" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ListTasks", params: { historyLength: 100 } }),
    });
    const tasks: { history: unknown; status: { state: string } }[] = (await response.json()).result.tasks;
    return tasks
      .filter(({ history }) => JSON.stringify(history).includes(`order ${order}.`))
      .map(({ status }) => status.state);
  }

  /** Doing a whole task gives work that should have stopped the time to show itself. */
  async function doAnother() {
    const id = await desk.start({ agent, task: `Refund 15 on order ${desk.unique("90")}.` });
    await desk.reaches(id, "succeeded");
  }

  test("cancelling the run stops the framework", async () => {
    const order = desk.unique("20");
    const { id, release } = await startHeld(order, (request) => offers(request, "refund"));
    const asked = prompts(`order ${order}`).length;
    await desk.signal(id, { type: "cancel" });
    await expect.poll(() => statesOf(order)).toEqual(["TASK_STATE_CANCELED"]);
    release();

    await doAnother();
    expect(prompts(`order ${order}`)).toHaveLength(asked);
    expect(await paid(order)).toEqual([]);
  });

  test("a refund that is waiting for a person when the run is cancelled never runs", async () => {
    const order = desk.unique("30");
    const id = await desk.start({ agent, task: `Refund 5000 on order ${order}.` });
    const item = await desk.askedAbout(order);
    await desk.signal(id, { type: "cancel" });
    // The gate's refusal may arrive before the cancellation, and the agent then finishes by itself.
    await expect.poll(() => statesOf(order)).toEqual([expect.stringMatching(/CANCELED|COMPLETED/)]);
    expect((await desk.decide(item, { decision: "approve" })).status).toBe(409);

    await doAnother();
    expect(await paid(order)).toEqual([]);
  });

  test("a correction starts the work over, and the refund that it asks for again is not paid again", async () => {
    const order = desk.unique("40");
    const receipt = `Refunded 40 on order ${order}.`;
    const { id, release } = await startHeld(order, ({ lastText }) => lastText.includes(receipt));
    await desk.signal(id, { type: "steer", message: `Apologise for the wait on ${order}` });
    const run = await desk.reaches(id, "succeeded");
    release();

    expect(prompts(`Apologise for the wait on ${order}`)).not.toEqual([]);
    expect(run.output).toContain(receipt);
    expect(await paid(order)).toEqual([{ order, amount: 40 }]);
  });

  test("a refund that is approved while a correction waits is paid once, as edited", async () => {
    const order = desk.unique("50");
    const id = await desk.start({ agent, task: `Refund 5000 on order ${order}.` });
    const item = await desk.askedAbout(order);
    await desk.signal(id, { type: "steer", message: `Apologise for the wait on ${order}` });
    await desk.decide(item, { decision: "approve", args: { order, amount: 800 } });

    expect((await desk.reaches(id, "succeeded")).output).toContain(`Refunded 800 on order ${order}.`);
    expect(await paid(order)).toEqual([{ order, amount: 800 }]);
  });
});
