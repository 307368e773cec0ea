import { setTimeout as sleep } from "node:timers/promises";
import { fillDisk } from "./disk-fault";
import { readEvents, type Scene } from "./scene";

const TAKEOVER_SECONDS = 30;
/** A replica's sessions are ended after 10 s of silence, which the others look for every 2 s. */
const EVICTED_MS = 13_000;
/** Longer than a lease. */
const LONG_STALL_MS = 17_000;
const POLL_MS = 1000;

export type Strike = {
  /** Which replica, for a fault of one. */
  place: number;
  /** From 0.3 to 2 s. */
  briefMs: number;
  /** Starts to time the runs that are in flight now. It settles when all have moved on, or have had their time. */
  watchTakeover(): Promise<unknown>;
};

type Fault = {
  /** Its part of every 100 faults. */
  share: number;
  /** What it takes for itself: one replica, the whole cluster (over any faults of replicas), or the trial. */
  takes: "replica" | "cluster" | "everything";
  run(scene: Scene, strike: Strike): Promise<unknown>;
};

/** The seconds until the last of these runs logs an event, without those in which no replica could work. */
export async function timeTakeover(scene: Scene, runNames: string[]): Promise<number> {
  const { cluster, stop, violations } = scene;
  const since = Date.now();
  async function timeRun(name: string) {
    for (;;) {
      await sleep(POLL_MS, undefined, { signal: stop });
      const waited = cluster.outages.workingSecondsBetween(since, Date.now());
      const events = await readEvents(scene, name);
      const next = events.find(({ at }) => Date.parse(at) > since);
      if (next) return cluster.outages.workingSecondsBetween(since, Date.parse(next.at));
      if (events.some(({ type }) => /^run\.(succeeded|failed|cancelled)$/.test(type))) return 0;
      if (waited > TAKEOVER_SECONDS) return waited;
    }
  }
  const seconds = await Promise.all(runNames.map(timeRun));
  for (const [index, name] of runNames.entries())
    if (seconds[index] > TAKEOVER_SECONDS) violations.push({ rule: "no takeover in time", detail: name });
  return Math.max(0, ...seconds);
}

function stall({ cluster }: Scene, ms: number) {
  return cluster.outages.during(() => cluster.freezeDuring(cluster.replicas, () => sleep(ms)));
}

function restartPostgres(signal: "SIGINT" | "SIGQUIT"): Fault["run"] {
  return ({ cluster }) => cluster.outages.during(() => cluster.restartPostgres(signal));
}

export const FAULTS = {
  "kill -9": {
    share: 20,
    takes: "replica",
    run({ cluster }, { place, watchTakeover }) {
      void watchTakeover();
      return cluster.killAndReplace(place);
    },
  },
  "frozen until taken over": {
    share: 3,
    takes: "replica",
    run: ({ cluster }, { place, watchTakeover }) =>
      cluster.freezeDuring([cluster.replicas[place]], () => Promise.all([watchTakeover(), sleep(EVICTED_MS)])),
  },
  "frozen briefly": {
    share: 44,
    takes: "replica",
    run: ({ cluster }, { place, briefMs }) => cluster.freezeDuring([cluster.replicas[place]], () => sleep(briefMs)),
  },
  "all stalled briefly": { share: 9, takes: "cluster", run: (scene, { briefMs }) => stall(scene, briefMs) },
  "all stalled for 17 s": { share: 1, takes: "cluster", run: (scene) => stall(scene, LONG_STALL_MS) },
  "Postgres restart": { share: 10, takes: "cluster", run: restartPostgres("SIGINT") },
  "Postgres crash": { share: 10, takes: "cluster", run: restartPostgres("SIGQUIT") },
  // Another fault could rightly lose an answer that a replica is keeping until the disk has room.
  "disk full": { share: 3, takes: "everything", run: fillDisk },
} satisfies Record<string, Fault>;

export type FaultKind = keyof typeof FAULTS;

/** One of each kind, as far as `count` goes, and then whichever is furthest below its share. */
export function mixFaults(count: number, kinds: FaultKind[]): FaultKind[] {
  const turns = kinds.flatMap((kind) =>
    Array.from({ length: count }, (_, earlier) => ({ kind, due: earlier / FAULTS[kind].share })),
  );
  return turns
    .sort((a, b) => a.due - b.due)
    .slice(0, count)
    .map(({ kind }) => kind);
}
