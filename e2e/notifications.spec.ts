import { startHookReceiver } from "../tests/support/receivers";
import { expect, test } from "./support/fixtures";
import { expectSoundScreen, holdRefund } from "./support/screens";

test("an admin tests a webhook, saves it, sees a delivery fail and sends it again", async ({
  adminPage: page,
  watchbill,
}) => {
  let isUp = false;
  const down = { status: 503, body: "Down for maintenance", headers: { "retry-after": "3600" } };
  const receiver = await startHookReceiver(() => (isUp ? {} : down));
  try {
    await page.goto("/runs");
    await page.getByRole("link", { name: "Notifications" }).click();
    await expect(page.getByText("Nobody is told yet")).toBeVisible();
    await page.getByRole("button", { name: "New notifier" }).click();
    await page.getByLabel("Name", { exact: true }).fill("on-call");
    await page.getByLabel("URL", { exact: true }).fill(receiver.url);
    await page.getByLabel("Needs review").uncheck();
    await page.getByRole("button", { name: "Send a test" }).click();
    await expect(page.getByText("answered HTTP 503: Down for maintenance")).toBeVisible();
    await expectSoundScreen(page);
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByRole("heading", { name: "on-call" })).toBeVisible();
    expect((await watchbill.api.get("/resources/Notifier/on-call")).kinds).not.toContain("review");

    await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Notifications" }).click();
    await expect(page.getByRole("list", { name: "Notifiers" })).toContainText("Nothing sent yet");
    const { itemId } = await holdRefund(watchbill, 5000);
    const log = page.getByRole("table", { name: "Deliveries" });
    await expect(log).toContainText("Retrying");
    await expectSoundScreen(page);

    await page.setViewportSize({ width: 390, height: 844 });
    await log.getByRole("button", { name: "on-call" }).click();
    const attempts = page.getByRole("list", { name: "Attempts" }).getByRole("listitem");
    isUp = true;
    await page.getByRole("button", { name: "Send again" }).click();
    await expect(attempts).toHaveText([/Failed.*Down for maintenance/, /Delivered.*HTTP 200/]);
    await expectSoundScreen(page);

    await page.goto(receiver.bodies().at(-1).url);
    await expect(page.getByRole("button", { name: /^Approve/ })).toBeVisible();
    expect((await watchbill.api.get(`/escalations/${itemId}`)).status).toBe("open");
  } finally {
    receiver.close();
  }
});
