import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { keptKey, lockDataFolder } from "../data-folder";
import { StartError } from "../start-error";
import { ROLE } from "./create-cluster";
import { type PrivatePostgres, startPrivatePostgres } from "./private-postgres";

/** Where Postgres writes these in postmaster.pid. */
const LINES = { port: 3, status: 7 };

async function isInUse(dataDir: string): Promise<boolean> {
  try {
    await (await lockDataFolder(dataDir))();
    return false;
  } catch (error) {
    if (error instanceof StartError) return true;
    throw error;
  }
}

/** Joins the cluster of a running server, or else starts it for a moment. It never creates one. */
export async function reachPrivatePostgres(dataDir: string): Promise<Pick<PrivatePostgres, "url" | "stop">> {
  const folder = join(dataDir, "postgres");
  if (!existsSync(join(folder, "PG_VERSION"))) {
    throw new StartError(
      `There is no database in ${dataDir} that you can read; run this as the server's user, with its WATCHBILL_DATA_DIR or DATABASE_URL.`,
    );
  }
  if (!(await isInUse(dataDir))) return startPrivatePostgres(dataDir);

  const lines = (await readFile(join(folder, "postmaster.pid"), "utf8").catch(() => "")).split("\n");
  if (lines[LINES.status]?.trim() !== "ready") {
    throw new StartError("The server is starting or stopping; try again in a moment.");
  }
  const password = await keptKey(join(dataDir, "postgres-password"));
  return { url: `postgresql://${ROLE}:${password}@127.0.0.1:${lines[LINES.port]}/${ROLE}`, stop: async () => {} };
}
