import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { Measurement } from "@/server/contract/agent-tests";
import { type Client, connect, route } from "../client";
import { EXIT } from "../exit";
import { printTable } from "../layout";
import { clientCommand } from "../options";
import { type Format, note, report } from "../terminal";

type Options = Format & { capability?: string; thresholds?: string; wait: boolean };
type Results = { items: Measurement[] };

const POLL_MS = 500;

async function untilMeasured(client: Client, path: string, started: Measurement[]): Promise<Measurement[]> {
  const announced = new Set<string>();
  let items = started;
  while (items.some(({ coverage }) => coverage === null)) {
    for (const { name, runId, runStatus } of items.flatMap(({ results }) => results)) {
      if (runStatus !== "waiting" || announced.has(runId)) continue;
      announced.add(runId);
      note(`"${name}" is waiting for a person: ${client.link(`/runs/${runId}`)}`);
    }
    await sleep(POLL_MS);
    const latest = await client.get<Results>(path);
    items = latest.items.filter(({ capability }) => started.some((first) => first.capability === capability));
  }
  return items;
}

async function test(agent: string, options: Options): Promise<void> {
  const client = connect();
  const path = route`/agents/${agent}/tests`;
  const { capability, thresholds } = options;
  const started = await client.send<Results>("POST", path, { capability, thresholds });
  const items = options.wait ? await untilMeasured(client, path, started.items) : started.items;
  const rows = items.flatMap(({ capability, results }) => results.map((result) => ({ capability, ...result })));
  report(options, { items }, () => {
    printTable(
      rows,
      {
        capability: (row) => row.capability,
        test: ({ name }) => name,
        result: ({ verdict }) => verdict,
        run: ({ runId }) => runId,
      },
      "The agent no longer has these capabilities.",
    );
    for (const { name, reasons } of rows) for (const reason of reasons) note(`${name}: ${reason}`);
  });
  if (options.wait && rows.some(({ verdict }) => verdict === "failed")) process.exitCode = EXIT.unsuccessful;
}

export function addTest(program: Command): void {
  clientCommand(program, "test", "run an agent's test tasks; calls that are approved really run", [
    "watchbill test refund-clerk --capability refunds",
  ])
    .argument("<agent>", "the agent whose manifest has the tests")
    .option("--capability <name>", "only this capability's")
    .option("--thresholds <name>", "the thresholds that supervise the runs, in place of the agent's own set")
    .option("--no-wait", "start the runs, and do not wait for their results")
    .action(test);
}
