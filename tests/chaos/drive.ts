import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Teardown } from "@/server/boot/teardown";
import { Approver } from "./approver";
import { type Account, check, type Violation } from "./check";
import { balancedClient, type Client } from "./client";
import { type Cluster, startCluster } from "./cluster";
import { type FarSide, startFarSide } from "./far-side";
import { type Blow, FAULTS, type FaultKind, TAKEOVER_SECONDS } from "./faults";
import { type Dice, diceFor, type PlannedRun, planRuns, shuffled } from "./plan";
import type { Protection } from "./sabotage";

export type Settings = {
  seed: number;
  runs: number;
  faults: Partial<Record<FaultKind, number>>;
  /** The chance that a reply is dropped, or that a call hangs. */
  mishaps: number;
  without: Protection[];
  /** After this, the trial is given up as failed. */
  seconds: number;
  onProgress?: (line: string) => void;
};

export type Trial = Awaited<ReturnType<typeof runTrial>>;

/** Runs that are still open after this long without any ending are left hanging. */
const STALLED_MS = 45_000;
const LAUNCH_EVERY_MS = 30;
const TRAFFIC_WAIT_MS = 5000;
const READ_AT_ONCE = 8;

type Scene = { cluster: Cluster; farSide: FarSide; client: Client; dice: Dice; stop: AbortSignal };

/** Resolves with the id of each run that was accepted, by its name. */
async function launch({ client }: Scene, runs: PlannedRun[]) {
  const accepted = runs.map(async ({ name, request }, index) => {
    await sleep(index * LAUNCH_EVERY_MS);
    return [name, (await client("/runs", { ...request, idempotencyKey: name })).id as string] as const;
  });
  return Promise.all(accepted);
}

/** Lets a seeded number of requests reach the far side first, so that the blow falls among work under way. */
async function strike({ cluster, farSide, dice }: Scene, kind: FaultKind, wave: number, waveSize: number) {
  const signal = AbortSignal.timeout(TRAFFIC_WAIT_MS);
  for (let left = waveSize * (0.5 + dice(`moment ${wave}`)); left > 0 && !signal.aborted; left--)
    await once(farSide.traffic, "request", { signal }).catch(() => {});
  return { kind, ...(await FAULTS[kind](cluster, Math.floor(dice(`victim ${wave}`) * cluster.replicas.length))) };
}

async function settle({ cluster, stop }: Scene, leaving: number) {
  let [fewest, since] = [Number.POSITIVE_INFINITY, Date.now()];
  while (fewest > leaving && Date.now() - since < STALLED_MS) {
    await sleep(250, undefined, { signal: stop });
    const open = await cluster.count(`run WHERE "completedAt" IS NULL`);
    if (open < fewest) [fewest, since] = [open, Date.now()];
  }
}

async function readRun({ cluster, client }: Scene, id: string) {
  if ((await cluster.count("run WHERE id = $1", [id])) === 0) return { run: null, events: [] };
  return { run: await client(`/runs/${id}`), events: (await client(`/runs/${id}/events?limit=1000`)).items };
}

async function* checkCluster({ cluster, client }: Scene, blows: Blow[], accepted: number): AsyncGenerator<Violation> {
  for (const detail of cluster.crashes) yield { rule: "replica crashed", detail };
  for (const { takeoverSeconds = 0, working } of blows)
    if (takeoverSeconds > TAKEOVER_SECONDS) yield { rule: "no takeover in time", detail: `${working} delegations` };
  const stored = await cluster.count("run");
  if (stored > accepted) yield { rule: "run started twice", detail: `${stored} runs for ${accepted} requests` };
  const audit = await client("/audit/verify");
  if (!audit.ok) yield { rule: "audit chain broken", detail: JSON.stringify(audit.faults[0]) };
}

async function play(scene: Scene, settings: Settings, fail: (error: unknown) => void) {
  const { cluster, farSide, client, dice, stop } = scene;
  await client("/apply", { resources: farSide.resources });
  const plans = planRuns(settings.runs, dice);
  const approver = new Approver(client, plans, farSide.ledger, dice);
  void approver.work(stop, fail);

  const ordered = Object.entries(settings.faults).flatMap(([kind, times]) => Array(times).fill(kind) as FaultKind[]);
  const kinds = shuffled(ordered, dice, "fault");
  const waves = Math.max(1, kinds.length);
  const launches: ReturnType<typeof launch>[] = [];
  const blows: (Blow & { kind: FaultKind })[] = [];
  for (let wave = 0; wave < waves && !stop.aborted; wave++) {
    const runs = plans.filter((_, index) => index % waves === wave);
    // On a slow machine the waves would otherwise pile up, and the trial would test only overload.
    await launches.at(-1);
    await settle(scene, runs.length);
    launches.push(launch(scene, runs));
    launches[wave].catch(fail);
    if (!kinds[wave]) break;
    blows.push(await strike(scene, kinds[wave], wave, runs.length));
    settings.onProgress?.(`${wave + 1}/${waves} ${kinds[wave]}, with ${blows[wave].working} delegations under way`);
  }
  const ids = new Map((await Promise.all(launches)).flat());
  await settle(scene, 0);

  const accounts: Account[] = [];
  for (let start = 0; start < plans.length; start += READ_AT_ONCE) {
    const reading = plans.slice(start, start + READ_AT_ONCE).map(async (plan) => {
      const isIts = ({ ref }: { ref: string }) => ref.split(".")[0] === plan.name;
      const stored = await readRun(scene, ids.get(plan.name) as string);
      return { plan, ...stored, ledger: farSide.ledger.filter(isIts), consents: approver.consents.filter(isIts) };
    });
    accounts.push(...(await Promise.all(reading)));
  }
  const violations = accounts.flatMap((account) => [...check(account)]);
  for await (const violation of checkCluster(scene, blows, ids.size)) violations.push(violation);
  return {
    accounts,
    blows,
    violations,
    ...farSide.faults,
    decisions: [...approver.decided.values()],
    logs: cluster.logs(),
  };
}

/** Drives the runs through the faults, and checks what became of them. */
export async function runTrial(settings: Settings) {
  const teardown = new Teardown();
  const stopping = new AbortController();
  const fail = (error: unknown) => stopping.abort(error);
  const timer = setTimeout(fail, settings.seconds * 1000, new Error(`The trial took over ${settings.seconds} s.`));
  try {
    const dice = diceFor(settings.seed);
    const farSide = await startFarSide(dice, settings.mishaps);
    teardown.add(async () => void (await farSide.close()));
    const cluster = await startCluster(settings.without, teardown);
    const stop = stopping.signal;
    const scene = { cluster, farSide, dice, stop, client: balancedClient(cluster, stop) };
    return await play(scene, settings, fail).catch((error: unknown) => {
      throw new Error([stop.reason ?? error, ...cluster.crashes].join("\nA replica exited with "), { cause: error });
    });
  } finally {
    clearTimeout(timer);
    stopping.abort();
    await teardown.run();
  }
}
