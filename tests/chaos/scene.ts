import type { RunEvent } from "@/server/contract/events";
import type { Client } from "./client";
import type { Cluster } from "./cluster";
import type { FarSide } from "./far-side";
import type { Dice } from "./plan";

export type Violation = { rule: string; detail: string };

/** What the parts of one trial share. */
export type Scene = {
  cluster: Cluster;
  farSide: FarSide;
  client: Client;
  dice: Dice;
  stop: AbortSignal;
  /** By name, each run that has been launched. It settles once a replica has accepted the run. */
  runIds: Map<string, Promise<string>>;
  violations: Violation[];
};

export async function readEvents({ client, runIds }: Scene, runName: string): Promise<RunEvent[]> {
  return (await client.read(`/runs/${await runIds.get(runName)}/events?limit=1000`)).items;
}
