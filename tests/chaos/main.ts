import { mkdtemp, writeFile } from "node:fs/promises";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import { z } from "zod";
import { wasDiverted } from "./check";
import { runTrial, type Settings, type Trial } from "./drive";
import { FAULTS } from "./faults";
import { PROTECTIONS } from "./sabotage";

const VIOLATIONS_SHOWN = 20;

const FULL = {
  runs: 1000,
  mishaps: 0.04,
  faults: {
    "kill -9": 10,
    "frozen until taken over": 5,
    "frozen for 2 s": 5,
    "Postgres restart": 5,
    "Postgres crash": 5,
  },
} satisfies Partial<Settings>;

const SHORT = { runs: 100, mishaps: 0.1, faults: { "kill -9": 1, "Postgres crash": 1 } };

function tally(names: string[]) {
  const count = (name: string) => names.filter((other) => other === name).length;
  return [...new Set(names)]
    .sort()
    .map((name) => `${count(name)} ${name}`)
    .join(", ");
}

function report({ accounts, blows, droppedStreams, hungTools, decisions, violations }: Trial) {
  const rows = Object.keys(FAULTS).map((kind) => {
    const some = blows.filter((blow) => blow.kind === kind);
    const takeovers = some.flatMap(({ takeoverSeconds }) => takeoverSeconds ?? []);
    const row = {
      faults: some.length,
      "hit work in flight": some.filter(({ working }) => working > 0).length,
      "delegations hit": some.reduce((sum, { working }) => sum + working, 0),
      ...(kind.startsWith("frozen") && { "in a transaction": some.filter((blow) => blow.transactions).length }),
      ...(takeovers.length > 0 && { "slowest takeover, s": Number(Math.max(...takeovers).toFixed(1)) }),
    };
    return [kind, row];
  });
  const onRequests = (faults: number) => ({ faults, "hit work in flight": faults, "delegations hit": faults });
  console.table({
    ...Object.fromEntries(rows),
    "dropped stream": onRequests(droppedStreams),
    "hung tool": onRequests(hungTools),
  });
  const total = (part: "events" | "ledger") => accounts.reduce((sum, account) => sum + account[part].length, 0);
  console.log(`Runs: ${accounts.length}; ${tally(accounts.map(({ plan }) => plan.kind))}`);
  console.log(`Ended: ${tally(accounts.map(({ run }) => run?.status ?? "lost"))}`);
  console.log(`Taken off their planned course by a call that never left: ${accounts.filter(wasDiverted).length}`);
  console.log(`Decisions: ${tally(decisions)}`);
  console.log(`Checked: ${total("ledger")} ledger entries, ${total("events")} events`);
  console.log(`Violations: ${tally(violations.map(({ rule }) => rule)) || "none"}`);
  for (const { rule, detail } of violations.slice(0, VIOLATIONS_SHOWN)) console.log(`  ${rule}: ${detail}`);
}

const command = new Command("npm run chaos --")
  .description("Drives runs over two replicas through faults, and checks them against the tools' own ledger.")
  .option("--seed <number>", "chooses the runs, the faults and their order", "1")
  .option("--minutes <number>", "gives up, as a failure, after this long", "15")
  .option("--short", "100 runs, one kill and one crash of Postgres")
  .addOption(new Option("--without <protection...>", "patches it out first").choices(Object.keys(PROTECTIONS)));
const { short, without = [], ...options } = command.parse().opts();
const [seed, minutes] = ["seed", "minutes"].map(
  (name) =>
    z.coerce.number().int().min(1).max(1e4).safeParse(options[name]).data ??
    command.error(`--${name} must be a whole number from 1 to 10000.`),
);

// The replicas and Postgres are ended when this process exits, which a signal alone would skip.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
const trial = await runTrial({
  ...(short ? SHORT : FULL),
  seed,
  seconds: minutes * 60,
  without,
  onProgress: console.log,
});
report(trial);
console.log(`Seed ${seed}, ${Math.round(process.uptime())} s, load average ${loadavg()[1].toFixed(1)} over 5 minutes`);
if (trial.violations.length > 0) {
  const folder = await mkdtemp(join(tmpdir(), "watchbill-chaos-failure-"));
  await writeFile(join(folder, "replicas.log"), trial.logs);
  await writeFile(join(folder, "runs.json"), JSON.stringify(trial.accounts));
  console.log(`The replicas' logs and every run are in ${folder}`);
  process.exitCode = 1;
}
