import type { Page } from "@playwright/test";
import { type ModelServer, startModel } from "@/tests/support/model";
import { startTools, type ToolServer } from "@/tests/support/tool";
import type { ConsoleServer } from "./console-server";
import { expect, test } from "./fixtures";

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

/** Answers the dialog that asks first. */
export async function confirm(page: Page, action: string, reason?: string) {
  const dialog = page.getByRole("dialog");
  if (reason) await dialog.getByLabel("Reason").fill(reason);
  await dialog.getByRole("button", { name: action, exact: true }).click();
}

/** Scripted clerks for one spec file. Each pays the amount in its task with a tool of its own. */
export function useClerks() {
  let model: ModelServer;
  let tools: ToolServer;
  test.beforeAll(async () => {
    [model, tools] = await Promise.all([startModel(), startTools()]);
  });
  test.afterAll(() => Promise.all([model.close(), tools.close()]));

  return async ({ api }: ConsoleServer, tool: string, policy: { rules?: object[]; limits?: object[] } = {}) => {
    const agent = `${tool}-clerk`;
    model.script(agent, ({ turn, messages }) => {
      const [, amount, order] = /Pay (\d+) on order (\w+)/.exec(JSON.stringify(messages)) ?? [];
      return turn === 0 ? { calls: [{ tool, args: { order, amount: Number(amount) } }] } : "Paid.";
    });
    await api.post("/apply", {
      resources: [
        { kind: "Tool", name: tool, connector: { type: "http", url: tools.url(tool) } },
        {
          kind: "Agent",
          name: agent,
          tools: [tool],
          connector: { type: "openai", baseUrl: model.baseUrl, model: agent },
        },
        { kind: "Policy", name: `${tool}-policy`, ...policy },
      ],
    });
    const start = async (amount: number, order = "1042"): Promise<string> =>
      (await api.post("/runs", { task: `Pay ${amount} on order ${order}`, agent })).id;
    return {
      agent,
      start,
      sent: () => tools.calls(tool).map(({ args }) => args),
      async hold(amount: number) {
        const runId = await start(amount);
        const items = async () => (await api.get(`/escalations?status=open&runId=${runId}`)).items;
        await expect.poll(items).toHaveLength(1);
        return { runId, id: (await items())[0].id as string };
      },
    };
  };
}
