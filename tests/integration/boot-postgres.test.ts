import { mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findBinaries } from "@/server/boot/postgres/binaries";
import { createCluster } from "@/server/boot/postgres/create-cluster";
import { createLauncher } from "@/server/boot/postgres/launcher";
import { startPrivatePostgres } from "@/server/boot/postgres/private-postgres";
import { query } from "../support/postgres";
import { createFolder } from "../support/server";

const EMBEDDED_MAJOR = 18;

async function start(dataDir: string) {
  const postgres = await startPrivatePostgres(dataDir);
  onTestFinished(postgres.stop);
  return postgres;
}

test("the cluster keeps its data, needs its password, and leaves a private folder private", async () => {
  const dataDir = join(await createFolder(), `a folder with spaces and a long name ${"x".repeat(80)}`);
  await mkdir(dataDir, { mode: 0o700 });
  await mkdir(join(dataDir, "postgres.new"));
  await writeFile(join(dataDir, "postgres.new", "PG_VERSION"), "left by an interrupted first start");

  const first = await start(dataDir);
  await query(first.url, "CREATE TABLE kept AS SELECT 'é🙂' AS text");
  await expect(startPrivatePostgres(dataDir)).rejects.toThrow(/Another Watchbill is using/);
  await first.stop();

  const { url } = await start(dataDir);
  expect(await query(url, "SELECT text FROM kept")).toEqual([{ text: "é🙂" }]);
  expect(await query(url, "SHOW listen_addresses")).toEqual([{ listen_addresses: "127.0.0.1" }]);
  await expect(query(Object.assign(new URL(url), { password: "wrong" }).href, "SELECT 1")).rejects.toThrow(/password/);
  expect((await stat(dataDir)).mode & 0o777).toBe(0o700);
  expect((await stat(join(dataDir, "postgres-password"))).mode & 0o777).toBe(0o600);
});

test("a cluster is opened by the version that made it, here the one that npm installs", async () => {
  const dataDir = await createFolder();
  await writeFile(join(dataDir, "postgres-password"), "chosen-by-the-test");
  const launcher = await createLauncher(findBinaries(EMBEDDED_MAJOR));
  onTestFinished(launcher.close);
  await createCluster(launcher, join(dataDir, "postgres"), "chosen-by-the-test");

  const { url } = await start(dataDir);
  expect(await query(url, "SHOW server_version")).toEqual([{ server_version: expect.stringMatching(/^18\./) }]);
});

test("a cluster that cannot be opened is named and left as it is", async () => {
  const dataDir = await createFolder();
  const versionFile = join(dataDir, "postgres", "PG_VERSION");
  await mkdir(join(dataDir, "postgres"));
  await writeFile(versionFile, "99\n");
  await writeFile(join(dataDir, "postgres-password"), "chosen-by-the-test");
  await expect(startPrivatePostgres(dataDir)).rejects.toThrow(/made by Postgres 99, which was not found/);

  await rm(join(dataDir, "postgres-password"));
  await expect(startPrivatePostgres(dataDir)).rejects.toThrow(/password file .* is missing/);
  expect(await readFile(versionFile, "utf8")).toBe("99\n");
});
