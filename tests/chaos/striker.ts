import { once } from "node:events";
import { FAULTS, type FaultKind, timeTakeover } from "./faults";
import type { Scene } from "./scene";

const TRAFFIC_WAIT_MS = 5000;
const [SHORTEST_MS, LONGEST_MS] = [300, 2000];

export type Blow = {
  kind: FaultKind;
  /** Runs that had a request at the model or a tool, from any replica. */
  inFlight: number;
  /** Whether another fault was still under way. */
  overlapped: boolean;
  takeoverSeconds?: number;
};

/** Deals the faults. They overlap, but one replica is always spared those that strike a single replica. */
export class Striker {
  readonly blows: Blow[] = [];
  /** By what they have taken: a replica's place, the cluster or everything. None rejects. */
  private readonly underWay = new Map<number | "cluster" | "everything", Promise<unknown>>();
  private readonly takeovers: Promise<unknown>[] = [];

  constructor(
    private readonly scene: Scene,
    private readonly fail: (error: unknown) => void,
  ) {}

  /** Waits until a fault of this kind may start. An outage is waited out too, since no work is in flight during one. */
  async makeRoomFor(kind: FaultKind) {
    const { takes } = FAULTS[kind];
    const isBlocked = () =>
      this.underWay.has("cluster") ||
      this.underWay.has("everything") ||
      (takes === "everything" && this.underWay.size > 0) ||
      (takes === "replica" && this.freePlaces().length < 2);
    while (isBlocked()) await Promise.race(this.underWay.values());
  }

  /** Lets a seeded number of requests reach the far side, so that the blow falls among work, and then starts it. */
  async strike(kind: FaultKind, waveSize: number) {
    const { farSide, dice } = this.scene;
    const { takes, run } = FAULTS[kind];
    const roll = (subject: string) => dice(`${subject} ${this.blows.length}`);
    const signal = AbortSignal.timeout(TRAFFIC_WAIT_MS);
    for (let left = waveSize * (0.2 + 0.6 * roll("moment")); left > 0 && !signal.aborted; left--)
      await once(farSide.traffic, "request", { signal }).catch(() => {});

    const free = this.freePlaces();
    const place = free[Math.floor(roll("victim") * free.length)];
    const briefMs = SHORTEST_MS + roll("length") * (LONGEST_MS - SHORTEST_MS);
    const runNames = farSide.runsInFlight();
    const blow: Blow = { kind, inFlight: runNames.length, overlapped: this.underWay.size > 0 };
    this.blows.push(blow);
    const watchTakeover = () => {
      const timed = timeTakeover(this.scene, runNames).then((seconds) => {
        blow.takeoverSeconds = seconds;
      }, this.fail);
      this.takeovers.push(timed);
      return timed;
    };
    const taken = takes === "replica" ? place : takes;
    const over = run(this.scene, { place, briefMs, watchTakeover }).catch(this.fail);
    this.underWay.set(
      taken,
      over.then(() => this.underWay.delete(taken)),
    );
    return blow;
  }

  async finish() {
    await Promise.all([...this.underWay.values(), ...this.takeovers]);
  }

  private freePlaces() {
    return [...this.scene.cluster.replicas.keys()].filter((place) => !this.underWay.has(place));
  }
}
