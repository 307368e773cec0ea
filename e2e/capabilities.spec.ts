import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { expectSoundScreen, holdRefund } from "./support/screens";
import { button, confirm } from "./support/team";

const PHONE = { width: 390, height: 844 };

async function choose(page: Page, name: string) {
  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name }).click();
}

test("a test is added in the form and run, and its figure goes stale", async ({ adminPage: page, watchbill }) => {
  await watchbill.api.post("/samples");
  await page.goto("/agents/sample-refund-clerk?edit=1");
  await button(page, "Add test").click();
  const added = page.getByRole("group", { name: "test 4" });
  await added.getByLabel("Test name").fill("Apologises");
  await added.getByLabel("Task").fill("Describe order 1044");
  await added.getByLabel("Answer matches").fill("(?i)sorry(");
  await expect(added.getByLabel("Answer matches")).toHaveAccessibleDescription(/not a valid RE2/);
  await added.getByLabel("Answer matches").fill("(?i)sorry");
  await button(page, "Save").click();

  await button(page, "Run tests").click();
  await expect(page.getByRole("dialog")).toContainText("Its tools with effects: shop_refund, shop_send_email");
  await confirm(page, "Run 4 tests");
  await expect(page.getByText("75% measured")).toBeVisible({ timeout: 60_000 });
  const results = page.getByRole("list", { name: "Tests of shop-refunds" });
  await expect(results).toContainText('The answer does not match "(?i)sorry".');
  await results.scrollIntoViewIfNeeded();
  await expectSoundScreen(page);
  await results.getByRole("link", { name: "Apologises" }).click();
  await expect(page).toHaveURL(/\/runs\//);
  await page.goBack();

  await choose(page, "Disable");
  await confirm(page, "Disable");
  await expect(page.getByText("75% measured, stale")).toBeVisible();
  await expect(page.getByRole("link", { name: "Launch a task" })).toBeHidden();
  await choose(page, "Enable");
  await confirm(page, "Enable");
  await expect(page.getByText("Version 4", { exact: true })).toBeVisible();
});

test("an agent is duplicated, exported, and deleted once its uses are shown", async ({
  adminPage: page,
  watchbill,
}) => {
  await watchbill.api.post("/samples");
  await page.goto("/agents/sample-refund-clerk");
  await choose(page, "Duplicate");
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("sample-refund-clerk-copy");
  await button(page, "Save").click();
  await expect(page).toHaveURL("/agents/sample-refund-clerk-copy");
  const [download] = await Promise.all([page.waitForEvent("download"), choose(page, "Export as YAML")]);
  const { changes } = await watchbill.api.post("/apply", { source: await readFile(await download.path(), "utf8") });
  expect(changes).toMatchObject([{ name: "sample-refund-clerk-copy", action: "unchanged" }]);

  await holdRefund(watchbill, 5000);
  await page.goto("/agents/sample-refund-clerk");
  await choose(page, "Delete agent");
  await expect(page.getByRole("list", { name: "Uses" })).toContainText(/has not finished.*is open in the inbox/);
  await expectSoundScreen(page);
  await confirm(page, "Delete anyway");
  await expect(page).toHaveURL("/agents");
});

test("the matrix shows gaps among fifty agents, on a desk and on a phone", async ({ adminPage: page, watchbill }) => {
  const resources = Array.from({ length: 50 }, (_, index) => ({
    kind: "Agent",
    name: `desk-${index}`,
    enabled: index % 10 !== 3,
    connector: { type: "openai", model: "unused", baseUrl: `${watchbill.url}/unused` },
    capabilities: [{ name: `area-${index % 10}`, testCoverage: 0.8 }],
    delegatesTo: index === 0 ? ["translation"] : [],
  }));
  await watchbill.api.post("/apply", { resources });
  await page.goto("/capabilities");
  await expect(page.getByRole("row", { name: /^area-3/ })).toContainText("None ready");
  await expectSoundScreen(page);
  await page.getByLabel("Filter by capability or agent").fill("area-4");
  await expect(page.getByRole("columnheader")).toHaveCount(6);
  await page.getByRole("button", { name: /^desk-14\./ }).click();
  await expect(page.getByRole("list", { name: "Holders" })).toContainText("80% declared");

  await page.setViewportSize(PHONE);
  await page.goto("/capabilities?gap=unheld");
  const unheld = page.getByRole("button", { name: /^translation/ });
  await expect(unheld).toBeVisible();
  await expectSoundScreen(page);
  await unheld.click();
  await expect(page.getByRole("dialog")).toContainText("desk-0 hands work to it");
  await expectSoundScreen(page);
});
