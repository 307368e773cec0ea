import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { log } from "@/server/log";
import { keptKey, lockDataFolder } from "../data-folder";
import { StartError } from "../start-error";
import { Teardown } from "../teardown";
import { findBinaries } from "./binaries";
import { createCluster, ROLE } from "./create-cluster";
import { createLauncher } from "./launcher";
import { startPostmaster } from "./postmaster";

export type PrivatePostgres = { url: string; exited: Promise<void>; stop(): Promise<void> };

async function clusterMajor(folder: string): Promise<number | null> {
  const file = join(folder, "PG_VERSION");
  return existsSync(file) ? Number.parseInt(await readFile(file, "utf8"), 10) : null;
}

/** Runs the cluster in a data folder, on loopback, and creates it on first use. */
export async function startPrivatePostgres(
  dataDir: string,
  settings: Record<string, string> = {},
): Promise<PrivatePostgres> {
  const folder = join(dataDir, "postgres");
  const passwordFile = join(dataDir, "postgres-password");
  const teardown = new Teardown();
  try {
    teardown.add(await lockDataFolder(dataDir));
    const major = await clusterMajor(folder);
    if (major !== null && !existsSync(passwordFile)) {
      throw new StartError(
        `The private database's password file ${passwordFile} is missing; restore it from a backup.`,
      );
    }
    const password = await keptKey(passwordFile);
    const binaries = findBinaries(major);
    const launcher = await createLauncher(binaries);
    teardown.add(launcher.close);
    if (major === null) await createCluster(launcher, folder, password);
    await launcher.own(folder);
    const { port, exited, stop } = await startPostmaster(launcher, folder, settings);
    teardown.add(stop);
    log.debug({ ...binaries, port }, "private Postgres started");
    return { url: `postgresql://${ROLE}:${password}@127.0.0.1:${port}/${ROLE}`, exited, stop: () => teardown.run() };
  } catch (error) {
    await teardown.run();
    throw error;
  }
}
