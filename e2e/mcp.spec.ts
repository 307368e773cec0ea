import { startMcp } from "@/tests/support/mcp";
import { expect, test } from "./support/fixtures";
import { expectSoundScreen } from "./support/screens";

const schemaWith = (amount: string) => ({
  type: "object" as const,
  properties: { order: { type: "string" }, amount: { type: "number", description: amount } },
  required: ["order", "amount"],
});

test("a server's tools are picked and confirmed, and a changed one is looked at again", async ({
  adminPage: page,
  watchbill,
}) => {
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  const mcp = await startMcp("stateless");
  mcp.offer("orders.find", { description: "Find an order by its number.", annotations: { readOnlyHint: true } });
  mcp.offer("refund", { description: "Refund an order.", inputSchema: schemaWith("In dollars") });
  mcp.offer("purge", { description: "Delete every order.", annotations: { destructiveHint: true } });
  try {
    await page.goto("/tools");
    await expect(page.getByText("No tools yet")).toBeVisible();
    await page.getByRole("link", { name: "Add an MCP server" }).click();
    await page.getByLabel("Transport").selectOption("stdio");
    await page.getByLabel("Command").fill("node");
    await press("List its tools");
    await expect(page.getByText("WATCHBILL_ALLOW_STDIO=1")).toBeVisible();

    await page.getByLabel("Transport").selectOption("http");
    await page.getByLabel("URL").fill(mcp.url);
    await press("List its tools");
    await expect(page.getByText("speaks MCP 2026-07-28 and lists 3 tools")).toBeVisible();
    await page.getByLabel("Pick orders.find").click();
    await page.getByLabel("Pick refund").click();

    const find = page.getByRole("group", { name: "orders.find" });
    await expect(find).toContainText("The server says: only reads");
    await expect(find.getByLabel("Effect")).toHaveValue("write");
    await find.getByLabel("Effect").selectOption("read");
    await find.getByLabel("Confirm").click();
    await expect(page.getByRole("button", { name: "Add 2 tools" })).toBeDisabled();
    await expectSoundScreen(page);
    await page.setViewportSize({ width: 1360, height: 1250 });
    await page.getByRole("group", { name: "refund" }).getByLabel("Confirm").click();
    await press("Add 2 tools");
    await page.getByRole("link", { name: "refund" }).click();
    await expect(page.getByText("Its parameters match the server's")).toBeVisible();
    expect((await watchbill.api.get("/tools")).items).toMatchObject([
      { name: "orders_find", effect: "read", connector: { tool: "orders.find" } },
      { name: "refund", effect: "write" },
    ]);

    mcp.offer("refund", { inputSchema: schemaWith("In cents") });
    await press("Check again");
    await expect(page.getByRole("deletion")).toContainText("In dollars");
    await expect(page.getByRole("insertion")).toContainText("In cents");
    await expectSoundScreen(page);
    await page.setViewportSize({ width: 1360, height: 760 });
    await press("Accept the server's parameters");
    await expect(page.getByText("Its parameters match the server's")).toBeVisible();
    expect(await watchbill.api.get("/tools/refund")).toMatchObject({ version: 2, inputSchema: schemaWith("In cents") });

    await press("Edit");
    await expect(page.getByLabel("Name on the server")).toHaveValue("refund");
  } finally {
    await mcp.close();
  }
});
