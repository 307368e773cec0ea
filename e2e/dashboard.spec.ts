import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { expectSoundScreen, holdRefund } from "./support/screens";

test.describe.configure({ mode: "serial" });
test.use({ timezoneId: "Asia/Kathmandu" });

const panel = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const listed = (page: Page) => page.getByRole("table", { name: "Runs" }).locator("tbody tr");

test("the checklist leads to a first run, follows the work, and stays dismissed", async ({ adminPage: page }) => {
  test.slow();
  await page.goto("/");
  const checklist = panel(page, "Get started");
  await expect(checklist).toContainText("0 of 7 done");
  await expect(panel(page, "Supervisor health")).toContainText("1 alive");
  await checklist.getByRole("button", { name: "Load the sample team" }).click();
  await checklist.getByRole("button", { name: "Refund order 1042" }).click();
  await expect(page.getByRole("status", { name: "Run status" })).toHaveText("Waiting");

  await page.getByRole("link", { name: "Dashboard" }).click();
  await expect(checklist.getByRole("tab", { selected: true })).toHaveText("Make a decision");
  await expectSoundScreen(page);
  await page.getByRole("button", { name: "Dismiss the checklist" }).click();
  await page.reload();
  await panel(page, "Waiting for you")
    .getByRole("link", { name: /Refund order 1042.*Scripted/ })
    .click();
  await expect(page.getByRole("article")).toContainText("args.amount > 1000");
  await page.goBack();
  await expect(panel(page, "Load")).toContainText("1 waiting");
  await expect(checklist).toBeHidden();
});

test("it follows the server without a reload", async ({ adminPage: page, watchbill }) => {
  await page.goto("/");
  const glance = panel(page, "At a glance");
  await expect(glance.getByRole("link", { name: /^Needs you now 1 Oldest/ })).toBeVisible();
  await holdRefund(watchbill, 1200);
  await expect(glance.getByRole("link", { name: /^Needs you now 2 Oldest/ })).toBeVisible();
  await watchbill.api.post("/runs", { task: "Refund order 1043", agent: "sample-refund-clerk" });
  await watchbill.api.post("/runs", {
    task: "Delete the customer record behind order 1045",
    agent: "sample-account-clerk",
  });
  await expect(glance.getByRole("link", { name: "Failed 24h 1 50% of 2 finished" })).toBeVisible();
  await page.setViewportSize({ width: 390, height: 844 });
  await expectSoundScreen(page);
});

test("a click shows the runs that were counted", async ({ adminPage: page }) => {
  await page.goto("/");
  await page.getByRole("radio", { name: "7d" }).click();
  await expect(page).toHaveURL("/?range=7d");
  await expect(page.getByRole("radio", { name: "7d" })).toBeChecked();
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  const outcomes = panel(page, "Runs by outcome");
  await outcomes.locator("path[name=Failed]").click();
  await expect(page).toHaveURL(/status=failed&from=[\d-]+T18%3A15%3A00/);
  await expect(listed(page)).toHaveText([/Delete the customer record/]);

  await page.goBack();
  await outcomes.getByRole("link", { name: "Unfinished 2" }).click();
  await expect(listed(page)).toHaveText([/Refund 1200/, /Refund order 1042/]);

  await page.goBack();
  await panel(page, "Failures").getByRole("link", { name: "Blocked by policy 1" }).click();
  await expect(listed(page)).toHaveText([/Delete the customer record/]);

  await page.goBack();
  await outcomes.getByRole("button", { name: "Show as a table" }).press("Enter");
  await expectSoundScreen(page);
  await outcomes
    .getByRole("table")
    .getByRole("link", { name: /^Succeeded 1/ })
    .press("Enter");
  await expect(listed(page)).toHaveText([/Refund order 1043/]);
});
