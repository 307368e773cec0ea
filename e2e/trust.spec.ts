import type { Page } from "@playwright/test";
import { expect, test } from "./support/fixtures";
import { expectSoundScreen } from "./support/screens";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });

test("the built-in thresholds are edited, and the next run obeys them", async ({ adminPage: page, watchbill }) => {
  const { api } = watchbill;
  await api.post("/samples");
  await page.goto("/thresholds");
  await expect(page.getByRole("row", { name: /^default/ })).toContainText("Built in");
  await page.getByRole("link", { name: "default" }).click();
  await expect(page.getByText("These built-in values apply")).toBeVisible();
  await expectSoundScreen(page);

  await press(page, "Edit");
  await field(page, "Highest drift").fill("7");
  await expect(field(page, "Highest drift")).toHaveAccessibleDescription(/\b1\b/);
  await field(page, "Silence in seconds").fill("2");
  await field(page, "Judge").selectOption("sample-judge");
  await field(page, "Drift is scored with").selectOption("endpoint");
  await press(page, "Save");
  await expect(page.getByText("3 problems to fix")).toBeVisible();
  await expectSoundScreen(page);
  await field(page, "Highest drift").fill("");
  await field(page, "Drift is scored with").selectOption("built-in");
  await press(page, "Save");
  await expect(page.getByRole("link", { name: "sample-judge" })).toBeVisible();
  await expect(page.getByText("Version 1")).toBeVisible();

  const { id } = await api.post("/runs", { task: "Explain the returns policy", agent: "sample-staller" });
  await expect
    .poll(async () => (await api.get(`/runs/${id}`)).interventions)
    .toMatchObject([{ reason: "idle", threshold: 2 }]);

  await press(page, "More actions");
  await page.getByRole("menuitem", { name: "Delete set" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete set" }).click();
  await expect(page.getByRole("row", { name: /^default/ })).toContainText("Built in");
});

test("trust is charted as it moves, and a change links to its delegation", async ({ adminPage: page, watchbill }) => {
  const { api } = watchbill;
  await api.post("/samples");
  await page.goto("/agents/sample-account-clerk");
  await expect(page.getByRole("list", { name: "Trust by capability" })).toContainText("0.5, no history");

  const changes = page.getByRole("list", { name: "Changes to trust" }).getByRole("link");
  const start = (task: string) => api.post("/runs", { task, agent: "sample-account-clerk" });
  await Promise.all(Array.from({ length: 5 }, () => start("Delete the customer record behind order 1045")));
  await expect(changes).toHaveCount(5);
  const { id } = await start("Give a voucher for order 1044");
  await expect(changes.first()).toContainText("shop-vouchers");
  await expect(page.getByRole("listitem").filter({ hasText: "Under review" })).toContainText("shop-accounts");
  await press(page, "Show earlier changes");
  await expect(changes).toHaveCount(6);
  const dots = page.locator("[data-chart=trust] a");
  await expect(dots).toHaveCount(6);
  await expectSoundScreen(page);
  await page.setViewportSize({ width: 390, height: 800 });
  await expectSoundScreen(page);

  const href = `/runs/${id}?delegation=${(await api.get(`/runs/${id}`)).delegations[0].id}`;
  await expect(changes.first()).toHaveAttribute("href", href);
  await dots.filter({ hasText: "shop-vouchers" }).click();
  await expect(page).toHaveURL(href);

  await page.goto("/agents");
  await expect(page.getByRole("row", { name: /sample-account-clerk/ })).toContainText("Under review");
  await expect(page.getByRole("row", { name: /sample-lead/ })).toContainText("0.5, no history");
  await expectSoundScreen(page);
});
