import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPrivatePostgres } from "@/server/boot/postgres/private-postgres";

export type ScratchPostgres = { url: string; stop(): Promise<void> };

/** A cluster that is deleted when it stops. It skips fsync, which matters only if the machine itself fails. */
export async function startScratchPostgres(settings: Record<string, string> = {}): Promise<ScratchPostgres> {
  const folder = await mkdtemp(join(tmpdir(), "watchbill-scratch-"));
  const postgres = await startPrivatePostgres(folder, { fsync: "off", max_connections: "400", ...settings });
  return {
    url: postgres.url,
    stop: async () => {
      await postgres.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
