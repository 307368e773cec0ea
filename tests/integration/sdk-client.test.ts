import { execFileSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createClient, guard } from "@/sdk/typescript/src/index";
import { packageRoot } from "@/server/boot/package-root";
import { createFolder } from "../support/server";
import { refund, replies, useStage } from "../support/stage";

const stage = useStage();

test("the built SDK runs and type-checks with none of the server or its dependencies at hand", async () => {
  const project = await createFolder();
  for (const path of ["package.json", "sdk/typescript/dist"]) {
    cpSync(join(packageRoot, path), join(project, "node_modules/watchbill", path), { recursive: true });
  }
  writeFileSync(
    join(project, "agent.mjs"),
    `import { guard } from "watchbill/sdk";
    const refund = guard((/** @type {{ amount: number }} */ args) => args.amount, { name: "refund" });
    // @ts-expect-error
    const misuse = () => refund({ amount: "all" });
    console.log(refund.name);`,
  );
  const node = (...args: string[]) => execFileSync(process.execPath, args, { cwd: project, encoding: "utf8" });
  expect(node("agent.mjs")).toBe("refund\n");
  const tsc = join(packageRoot, "node_modules/typescript/bin/tsc");
  expect(node(tsc, "--noEmit", "--strict", "--allowJs", "--checkJs", "--module", "nodenext", "agent.mjs")).toBe("");
});

test("the client applies resources, starts a run, decides its item and reads its log", async () => {
  const client = createClient({ url: stage.server.url, token: stage.server.token });
  const tool = await stage.refundTool();
  const agent = await stage.agent(replies({ calls: [refund(tool, 5000)] }), { tools: [tool] });
  const { changes } = await client.apply({ source: "kind: Thresholds\nname: relaxed" });
  expect(changes).toMatchObject([{ name: "relaxed", action: "created" }]);

  const { id } = await client.runs.start({ task: "Refund order 1042", agent });
  await stage.openItems(id);
  const [item] = (await client.escalations.list({ runId: id, status: "open", cursor: null })).items;
  await client.escalations.decide(item.id, { decision: "approve", args: { order: "1042", amount: 800 } });
  await stage.until(async () => (await client.runs.get(id)).status).toBe("succeeded");

  expect((await client.escalations.get(item.id)).status).toBe("approved");
  expect((await client.runs.list({ agent })).items).toMatchObject([{ id }]);
  expect((await client.runs.events(id, { after: 1, limit: 2 })).items).toMatchObject([{ seq: 2 }, { seq: 3 }]);
  await expect(client.runs.signal(id, { type: "pause" })).rejects.toMatchObject({ name: "RequestFailed", status: 409 });
});

test("an argument that JSON would alter is refused by its place", async () => {
  const tool = guard(() => "ran", { name: "book", url: stage.server.url, token: stage.server.token });
  await expect(tool({ trip: { days: [new Date()] } })).rejects.toThrow("args.trip.days[0] is not plain JSON");
});
