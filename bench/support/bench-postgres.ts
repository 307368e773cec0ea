import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPrivatePostgres } from "@/server/boot/postgres/private-postgres";

/** Lends `measure` a cluster with the product's own settings, fsync included, that it can reach for itself. */
export async function withPostgres<Result>(
  measure: (url: string) => Promise<Result>,
  settings: Record<string, string> = {},
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "watchbill-bench-"));
  const postgres = await startPrivatePostgres(folder, settings);
  try {
    return await measure(postgres.url);
  } finally {
    await postgres.stop();
    await rm(folder, { recursive: true, force: true });
  }
}
