import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import type { ConsoleServer } from "./console-server";
import { expect } from "./fixtures";

/** No serious violation in either theme, and nothing wider than the window. */
export async function expectSoundScreen(page: Page) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ["violations"] })
      .analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`))).toEqual([]);
  }
  expect(
    await page.getByRole("main", { includeHidden: true }).evaluate((main) => main.scrollWidth - main.clientWidth),
  ).toBe(0);
}

/** Not `fill`, which selects the old text unknown to CodeMirror: a redraw at that moment drops the selection. */
export async function replaceYaml(page: Page, text: string) {
  await page.getByRole("textbox", { name: "YAML" }).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** Starts a run of the sample team, and waits until policy holds its refund. */
export async function holdRefund({ api }: ConsoleServer, amount: number) {
  await api.post("/samples");
  const run = await api.post("/runs", { task: `Refund ${amount} on order 1042`, agent: "sample-refund-clerk" });
  const openItems = async () => (await api.get(`/escalations?status=open&runId=${run.id}`)).items;
  await expect.poll(openItems).toHaveLength(1);
  return { runId: run.id as string, itemId: (await openItems())[0].id as string };
}
