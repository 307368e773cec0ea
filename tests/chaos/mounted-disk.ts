import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chown, mkdtemp, open, rm, rmdir, stat, statfs } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import type { Disk } from "../support/simulated-disk";

/** A tmpfs takes only the memory that its files use. */
const ROOMY = "8g";
const MEGABYTE = 2 ** 20;
/** For what Postgres writes between measuring the disk and shrinking it. */
const MARGIN_BYTES = 16 * MEGABYTE;

const mount = (...args: string[]) => promisify(execFile)("mount", args);

async function mountDisk() {
  const folder = await mkdtemp(join(tmpdir(), "watchbill-disk-"));
  try {
    await mount("-t", "tmpfs", "-o", `size=${ROOMY},mode=700`, "tmpfs", folder);
  } catch (error) {
    await rmdir(folder);
    throw new Error("A tmpfs could not be mounted. That takes root on Linux.", { cause: error });
  }
  // The shell's input ends when this process dies, even by `kill -9`, so no mount is left behind.
  const janitor = spawn("/bin/sh", ["-c", 'read -r _; umount -l "$1" && rmdir "$1"', "watchbill-disk", folder], {
    detached: true,
    stdio: ["pipe", "ignore", "inherit"],
  });
  return {
    folder,
    async unmount() {
      janitor.stdin.end();
      await once(janitor, "exit");
    },
  };
}

async function writeUntilFull(path: string) {
  const file = await open(path, "a");
  try {
    // A write that only partly fits takes what is left, and the next one fails.
    for (const block = Buffer.alloc(MEGABYTE); ; ) await file.write(block);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
  } finally {
    await file.close();
  }
}

export type MountedDisk = Disk & { databaseUrl: string; unmount(): Promise<void> };

/**
 * Makes a database whose tables and temporary files are on a tmpfs, which takes root on Linux. The cluster must be the
 * caller's own, on this machine, and be stopped before `unmount`.
 */
export async function createDatabaseOnTmpfs(postgresUrl: string): Promise<MountedDisk> {
  const { folder, unmount } = await mountDisk();
  const client = new pg.Client(postgresUrl);
  try {
    await client.connect();
    const { uid, gid } = await stat(`/proc/${(await client.query("SELECT pg_backend_pid() AS pid")).rows[0].pid}`);
    await chown(folder, uid, gid);
    await client.query(`CREATE TABLESPACE small_disk LOCATION ${client.escapeLiteral(folder)}`);
    await client.query("CREATE DATABASE on_small_disk TABLESPACE small_disk");
  } catch (error) {
    await unmount();
    throw error;
  } finally {
    await client.end();
  }
  const ballast = join(folder, "ballast");
  return {
    databaseUrl: new URL("on_small_disk", postgresUrl).href,
    async fill() {
      const { blocks, bfree, bsize } = await statfs(folder);
      await mount("-o", `remount,size=${(blocks - bfree) * bsize + MARGIN_BYTES}`, folder);
      await writeUntilFull(ballast);
    },
    async free() {
      await mount("-o", `remount,size=${ROOMY}`, folder);
      await rm(ballast, { force: true });
    },
    unmount,
  };
}
