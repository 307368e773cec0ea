import { ADMIN, expect, test } from "./support/fixtures";
import { expectSoundScreen, holdRefund } from "./support/screens";

test("a viewer signs in, returns to the link, and is offered nothing to change", async ({
  adminPage: page,
  watchbill,
}) => {
  const viewer = { name: "Viewer", email: "viewer@example.com", password: ADMIN.password, role: "viewer" };
  await watchbill.api.post("/users", viewer);
  const { runId, itemId } = await holdRefund(watchbill, 1100);

  await page.goto("/");
  await page.getByRole("button", { name: "Account" }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();

  await page.goto(`/inbox?item=${itemId}`);
  await page.getByLabel("Email").fill(viewer.email);
  await page.getByLabel("Password").fill("not the password");
  await page.keyboard.press("Enter");
  await expect(page.getByText("The email or the password is wrong.")).toBeVisible();
  await expectSoundScreen(page);
  await page.getByLabel("Password").fill(viewer.password);
  await page.keyboard.press("Enter");

  await expect(page.getByText("Only approvers and admins decide.")).toBeVisible();
  await expect(page).toHaveURL(`/inbox?item=${itemId}`);
  await page.getByRole("link", { name: "Open run" }).click();
  await expect(page).toHaveURL(new RegExp(`/runs/${runId}\\?delegation=`));
  await expect(page.getByText("Only operators and admins control a run.")).toBeVisible();
  await expect(page.getByText("Only approvers and admins decide.")).toBeVisible();
  await expect(page.getByRole("button", { name: /Approve|Reject|Cancel run/ })).toHaveCount(0);
});
