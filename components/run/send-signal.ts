import type { Signal } from "@/server/contract/runs";
import { refresh } from "../data/live";
import { api, trpc } from "../data/trpc";

export async function sendSignal(id: string, signal: Signal): Promise<void> {
  await api.runs.signal.mutate({ id, ...signal });
  await refresh(trpc.runs.get.pathKey());
}
