import { readFile } from "node:fs/promises";
import { expect, test } from "./support/fixtures";
import { expectSoundScreen } from "./support/screens";

const LEAK = "sk-live-4815162342";

test("a redaction clears every open page, and is in a log that verifies", async ({
  adminPage: page,
  context,
  watchbill: { api },
}) => {
  test.slow();
  const pageful = Array.from({ length: 50 }, (_, index) => ({ kind: "Thresholds", name: `spare-${index}` }));
  await api.post("/apply", { resources: pageful });
  await api.post("/samples");
  const run = await api.post("/runs", {
    task: `Refund 5000 on order 1042. Key: ${LEAK}`,
    agent: "sample-refund-clerk",
  });
  const openItems = async () => (await api.get(`/escalations?status=open&runId=${run.id}`)).items;
  await expect.poll(openItems).toHaveLength(1);
  await api.post(`/escalations/${(await openItems())[0].id}/decision`, { decision: "reject", comment: `Not ${LEAK}` });

  const other = await context.newPage();
  for (const tab of [other, page]) {
    await tab.goto(`/runs/${run.id}`);
    await expect(tab.getByRole("status", { name: "Run status" })).toHaveText("Succeeded");
    await expect(tab.getByRole("main")).toContainText(`Not ${LEAK}`);
  }
  await page.getByRole("button", { name: "Redact" }).click();
  await page.getByRole("textbox", { name: "Leaked text" }).fill(LEAK);
  await page.getByRole("button", { name: "Find it" }).click();
  await page.getByLabel("Reason", { exact: true }).fill("A key was pasted into the task");
  await expectSoundScreen(page);
  await page.getByRole("button", { name: /^Redact \d+ places$/ }).click();
  for (const tab of [page, other]) {
    await expect(tab.getByRole("main")).toContainText("Not [redacted]");
    await expect(tab.getByRole("main")).not.toContainText(LEAK);
  }
  await other.close();

  await page.getByRole("link", { name: "Audit" }).click();
  await expect(page.getByRole("row").nth(1)).toContainText("A key was pasted into the task");
  await expectSoundScreen(page);
  await page.getByRole("button", { name: "Older" }).click();
  await expect(page.getByRole("button", { name: "Newest" })).toBeVisible();
  await page.getByLabel("Category").selectOption("decisions");
  await page.getByRole("button", { name: "Rejected" }).click();
  await page.reload();
  await expect(page.getByRole("dialog")).toContainText("Not [redacted]");
  await expectSoundScreen(page);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Verify" }).click();
  await page.getByRole("button", { name: "Verify now" }).click();
  await expect(page.getByRole("dialog")).toContainText("The log is intact");
  await expectSoundScreen(page);
  await page.keyboard.press("Escape");

  await page.setViewportSize({ width: 390, height: 800 });
  await expectSoundScreen(page);
  await page.getByRole("button", { name: "Export" }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "CSV" }).click(),
  ]);
  const csv = await readFile(await download.path(), "utf8");
  expect(csv).toContain("escalation.decided");
  expect(csv).not.toContain("resource.saved");
});

test("a failed run is no longer offered a retry once it is redacted", async ({
  adminPage: page,
  watchbill: { api },
}) => {
  await api.post("/samples");
  const task = `Delete the customer record behind order 1045. Key: ${LEAK}`;
  const { id } = await api.post("/runs", { task, agent: "sample-account-clerk" });
  await page.goto(`/runs/${id}`);
  await expect(page.getByRole("button", { name: "Retry run" })).toBeVisible();
  await api.post(`/runs/${id}/redaction`, { text: LEAK, reason: "A key was pasted into the task" });
  await expect(page.getByRole("region", { name: "Task" })).toContainText("[redacted]");
  await expect(page.getByRole("link", { name: "Run again" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Retry run" })).toBeHidden();
});
