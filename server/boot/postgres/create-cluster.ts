import { once } from "node:events";
import { appendFile, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { totalmem } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { StartError } from "../start-error";
import type { Launcher } from "./launcher";

export const ROLE = "watchbill";

async function finish(launcher: Launcher, name: string, folder: string, args: string[], input = ""): Promise<void> {
  const child = launcher.run(name, folder, args);
  child.stdin?.on("error", () => {}).end(input);
  child.stdout?.resume();
  const [[code], complaint] = await Promise.all([once(child, "close"), child.stderr ? text(child.stderr) : ""]);
  if (code !== 0) {
    throw new StartError(`Could not create the private database (${complaint.trim().replace(/\s+/g, " ")}).`);
  }
}

/** Postgres does not keep a scanned table that is over a quarter of its cache, and reports scan. Pages are taken as used. */
function cacheMegabytes(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return Math.min(1024, Math.max(128, Math.floor(memory / 2 ** 20 / 8)));
}

/** Builds the cluster beside its place and then renames it, so an interrupted first start leaves nothing half made. */
export async function createCluster(launcher: Launcher, folder: string, password: string): Promise<void> {
  const draft = `${folder}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  await launcher.own(draft);
  await finish(launcher, "initdb", draft, [`--username=${ROLE}`, "--encoding=UTF8", "--locale=C", "--auth=reject"]);
  // Single-user mode takes the password on standard input; initdb would want a file that its account can reach.
  const statements = `ALTER ROLE ${ROLE} PASSWORD '${password}'\nCREATE DATABASE ${ROLE}\n`;
  await finish(launcher, "postgres", draft, ["--single", "-c", "exit_on_error=on", "postgres"], statements);
  await writeFile(join(draft, "pg_hba.conf"), `host all ${ROLE} 127.0.0.1/32 scram-sha-256\n`, { flush: true });
  await appendFile(join(draft, "postgresql.conf"), `shared_buffers = ${cacheMegabytes()}MB\n`, { flush: true });
  await rename(draft, folder);
}
