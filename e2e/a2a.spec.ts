import { startA2aAgent } from "@/tests/support/a2a";
import { expect, test } from "./support/fixtures";
import { expectSoundScreen } from "./support/screens";

test("import an A2A agent, give it a task and answer its question", async ({ adminPage: page }) => {
  const far = await startA2aAgent(
    ({ number, text }) =>
      number === 0
        ? [{ say: "Looking it up" }, { state: "input-required", text: "Which order is it?" }]
        : [{ write: `Refunded ${text}.` }],
    { version: "0.3", card: () => ({ protocolVersion: "1.0" }) },
  );
  try {
    await page.goto("/agents/connect?way=a2a");
    const pasted = page.getByLabel("Address or card");
    await pasted.fill('{ "name": "No address" }');
    await page.getByRole("button", { name: "Read card" }).click();
    await expect(page.getByText("is not an agent card")).toBeVisible();

    await pasted.fill(far.url);
    await pasted.press("Enter");
    await expect(page.getByRole("list", { name: "Capabilities" })).toContainText("Refund an order");
    await expect(page.getByText("but the agent speaks 0.3")).toBeVisible();
    await page.getByText("Credentials and overrides").click();
    await page.getByLabel("Protocol version").selectOption("0.3");
    await page.getByRole("button", { name: "Test connection" }).click();
    await expect(page.getByText(`Tasks go to ${far.url}/rpc, in A2A 0.3.`)).toBeVisible();
    await expectSoundScreen(page);
    await page.getByRole("button", { name: "Save agent" }).click();

    await page.getByRole("link", { name: "Give it a task" }).click();
    await page.getByLabel("Task", { exact: true }).fill("Refund my order");
    await page.getByRole("button", { name: "Start run" }).click();
    await expect(page.getByText("Which order is it?").first()).toBeVisible();
    await expect(page.getByRole("button", { name: "Send answer" })).toBeDisabled();
    await page.getByLabel("Your answer").fill("order 1042");
    await expectSoundScreen(page);
    await page.getByRole("button", { name: "Send answer" }).click();
    await expect(page.getByText("Refunded order 1042.").first()).toBeVisible();
    expect(far.received).toHaveLength(2);
  } finally {
    await far.close();
  }
});
