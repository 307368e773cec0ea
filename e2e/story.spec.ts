import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import type { ConsoleServer } from "./support/console-server";
import { ADMIN, expect, test } from "./support/fixtures";
import { expectSoundScreen } from "./support/screens";

test.use({ privatePostgres: true });

async function ledger({ dataDir }: ConsoleServer) {
  const text = await readFile(join(dataDir, "sample-shop.jsonl"), "utf8").catch(() => "");
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

const ONE_REFUND_AND_ONE_EMAIL = [
  { tool: "shop_refund", args: { order: "1042", amount: 800 } },
  { tool: "shop_send_email", args: { body: expect.stringContaining("refunded 800 ") } },
];

async function cutTo800(page: Page) {
  await page.getByLabel("amount", { exact: true }).fill("800");
  await page.getByLabel("Comment").fill("Only the damaged part.");
  await expect(page.getByRole("region", { name: "Your edit" })).toContainText("5000→800");
}

async function expectTheRecord(page: Page) {
  await expect(page.getByRole("status", { name: "Run status" })).toHaveText("Succeeded");
  await expect(page.getByRole("article", { name: "Call to shop_refund" }).getByRole("listitem")).toHaveText([
    /^Proposed.*amount5000/,
    /^PolicyEscalate.*large-refund/,
    /^DecisionAdmin changed and approved it.*5000→800Only the damaged part\./,
    /^Policy.*small-refund/,
    /^Ran.*amount800/,
    /^Result.*refunded800/,
  ]);
  await expect(page.getByRole("region", { name: "Output" })).toContainText("Refunded 800 on order 1042");
}

test("from the set-up link to a refund cut to 800", async ({ page, context, watchbill }) => {
  test.slow();
  await page.goto(watchbill.setupLink ?? "");
  await page.getByLabel("Name").fill(ADMIN.name);
  await page.getByLabel("Email").fill(ADMIN.email);
  await page.getByLabel("Password").fill(ADMIN.password);
  await expectSoundScreen(page);
  await page.getByRole("button", { name: "Create admin" }).click();

  await expect(page.getByRole("link", { name: "Connect an agent" })).toBeVisible();
  await expectSoundScreen(page);
  await page.getByRole("button", { name: "Load the sample team" }).click();

  const inbox = await context.newPage();
  await inbox.goto("/inbox");
  await expect(inbox.getByText("Nothing needs you")).toBeVisible();

  await page.getByRole("button", { name: /Refund order 1042/ }).click();
  await expect(page.getByText("I'll refund 5000")).toBeVisible();
  await expect(page.getByRole("status", { name: "Run status" })).toHaveText("Waiting");
  await expect(page.getByRole("link", { name: /^Inbox\s*1\s*open/ })).toBeVisible();
  await expect(page.getByRole("button", { name: "Approve" })).toBeEnabled();
  await page.getByRole("button", { name: "Go to the decision" }).click();
  await expect(page.getByRole("button", { name: "Approve" })).toBeInViewport();
  await expectSoundScreen(page);

  await expect(inbox.getByRole("article")).toContainText("args.amount > 1000. Here args.amount is 5000");
  expect(await ledger(watchbill)).toEqual([]);
  await cutTo800(inbox);
  await expectSoundScreen(inbox);
  await inbox.getByRole("button", { name: "Approve with edit" }).click();
  await expect(inbox.getByText("Nothing needs you")).toBeVisible();

  await expectTheRecord(page);
  await expectSoundScreen(page);
  expect(await ledger(watchbill)).toMatchObject(ONE_REFUND_AND_ONE_EMAIL);
});

test("the same ending, with the server stopped while the item waits", async ({ adminPage: page, watchbill }) => {
  const earlier = (await ledger(watchbill)).length;
  await watchbill.api.post("/samples");
  await page.goto("/launch");
  await page.getByRole("button", { name: /Refund order 1042/ }).click();
  await cutTo800(page);

  await watchbill.stop();
  await expect(page.getByText("Connection lost")).toBeVisible();
  await watchbill.restart();
  await expect(page.getByText("Connection lost")).toBeHidden();

  await page.getByRole("button", { name: "Approve with edit" }).click();
  await expectTheRecord(page);
  expect((await ledger(watchbill)).slice(earlier)).toMatchObject(ONE_REFUND_AND_ONE_EMAIL);

  const { items } = await watchbill.api.get(`${new URL(page.url()).pathname}/events`);
  await page.getByText("Event log").click();
  await expect(page.getByRole("list", { name: "Events" }).getByRole("listitem")).toHaveText(
    items.map(({ seq, type }: { seq: number; type: string }) => new RegExp(`^${seq}${type}\\+`)),
  );
});
