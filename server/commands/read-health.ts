import type { Health } from "@/server/contract/dashboard";
import { engineHealth } from "@/server/engine/jobs/engine";
import { readVitals } from "@/server/store/vitals";

export async function readHealth(): Promise<Health> {
  const [{ database, engine }, vitals] = await Promise.all([engineHealth(), readVitals()]);
  return { database, engine, ...vitals };
}
