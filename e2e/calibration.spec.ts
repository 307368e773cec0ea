import type { Page } from "@playwright/test";
import { type ModelHandler, type ModelServer, startModel } from "@/tests/support/model";
import { OFF_TOPIC, ON_TOPIC, TASK } from "@/tests/support/prose";
import type { ConsoleServer } from "./support/console-server";
import { expect, test } from "./support/fixtures";
import { expectSoundScreen } from "./support/screens";
import { button, confirm } from "./support/team";

let model: ModelServer;
test.beforeAll(async () => {
  model = await startModel();
});
test.afterAll(() => model.close());

async function addAgent({ api }: ConsoleServer, name: string, script: ModelHandler, thresholds?: object) {
  model.script(name, script);
  const connector = { type: "openai", baseUrl: model.baseUrl, model: name };
  const set = thresholds ? [{ kind: "Thresholds", name, ...thresholds }] : [];
  await api.post("/apply", { resources: [...set, { kind: "Agent", name, connector, thresholds: thresholds && name }] });
  return async (): Promise<string> => (await api.post("/runs", { task: TASK, agent: name })).id;
}

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const rows = (page: Page, name: string) => page.getByRole("list", { name }).getByRole("listitem");

test("thresholds are drafted from good runs and saved, feedback moves trust, and trust is reset", async ({
  adminPage: page,
  watchbill,
}) => {
  const { api } = watchbill;
  const start = await addAgent(watchbill, "writer", () => ({
    text: ON_TOPIC,
    usage: { input: 900, output: 100 * model.requests("writer").length, prompt_tokens_details: { cached_tokens: 600 } },
  }));
  await page.goto("/agents/writer");
  await button(page, "Suggest thresholds").click();
  const panel = page.getByRole("dialog");
  await expect(panel).toContainText("No good runs yet");
  await expect(button(page, "Save thresholds")).toBeHidden();
  await page.keyboard.press("Escape");

  const [id] = await Promise.all(Array.from({ length: 20 }, start));
  await expect.poll(async () => (await api.get("/runs?agent=writer&status=succeeded")).items).toHaveLength(20);
  await button(page, "Suggest thresholds").click();
  await expect(rows(page, "Limits").filter({ hasText: "Tokens before asking" })).toContainText(
    / to 2,000.*10,000 now 150,000/,
  );
  await expect(panel).toContainText("No difference in 20 tasks");
  await expectSoundScreen(page);
  await button(page, "Save thresholds").click();
  await expect(page.getByRole("link", { name: "How it is weighed" })).toHaveAttribute("href", "/thresholds/writer");
  expect(await api.get("/resources/Thresholds/writer")).toMatchObject({ askAfter: { tokens: 10_000 } });

  await page.goto(`/runs/${id}`);
  await expect(region(page, "About this run")).toContainText(/900 in \(600 cached\).*Costnot priced/);
  await button(page, "Bad").click();
  await page.getByLabel("Comment").fill("It is <b>sixty</b> days");
  await confirm(page, "Mark as bad");
  await expect(region(page, "Feedback on the run")).toContainText(/Bad marked by Admin.*It is <b>sixty<\/b> days/);
  await expectSoundScreen(page);

  await page.goto("/agents/writer");
  await expect(rows(page, "Changes to trust").filter({ hasText: "by feedback" })).toContainText("Failed");
  await button(page, "Reset trust").click();
  await confirm(page, "Reset trust", "It has a new model");
  await expect(rows(page, "Trust by capability")).toContainText("0.5, no history");
  expect((await api.get("/audit?category=trust")).items).toContainEqual(
    expect.objectContaining({
      action: "trust.reset",
      details: expect.objectContaining({ reason: "It has a new model" }),
    }),
  );
});

test("long work carries on, and an answer that a monitor stopped is delivered unchanged", async ({
  adminPage: page,
  watchbill,
}) => {
  await watchbill.api.post("/samples");
  await watchbill.api.post("/runs", {
    task: "Add up the totals of all the orders",
    agent: "sample-auditor",
    thresholds: "sample-team",
  });
  await page.goto("/inbox");
  await expect(page.getByRole("article")).toContainText("All its work is kept");
  await expectSoundScreen(page);
  await page.getByRole("button", { name: /^Carry on/ }).click();
  await expect
    .poll(async () => (await watchbill.api.get("/runs?agent=sample-auditor")).items)
    .toMatchObject([{ status: "succeeded" }]);

  const start = await addAgent(watchbill, "baker", () => OFF_TOPIC.join(""), { maxCorrections: 0, maxRedirects: 0 });
  await page.goto(`/runs/${await start()}`);
  const item = page.getByRole("article", { name: "Stuck" });
  await expect(item).toContainText("counts as a false alarm");
  await button(page, "Deliver unchanged").click();
  await expect(region(page, "Output")).toContainText("Sourdough");
  await expect(item).toContainText("Admin delivered the agent's answer unchanged");
  await expect(rows(page, "Interventions")).toHaveText([/Off topic.*False alarm/]);
});

test("an outage shows on the dashboard and on the run, which asks nobody", async ({ adminPage: page, watchbill }) => {
  const start = await addAgent(watchbill, "faraway", () => ({
    status: 503,
    body: { error: { message: "Overloaded" } },
  }));
  const id = await start();
  await page.goto("/");
  await expect(region(page, "Outages")).toContainText(/faraway at .* is not answering1 task waits.*Overloaded/);
  await expectSoundScreen(page);
  await page.goto(`/runs/${id}`);
  await expect(region(page, "Work of faraway")).toContainText("It carries on by itself");
});
