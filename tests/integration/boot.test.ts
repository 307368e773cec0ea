import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { packageRoot } from "@/server/boot/package-root";
import { createDatabase } from "../support/postgres";
import { createFolder, startWatchbill } from "../support/server";
import { type Env, QUICK_START, spawnServer } from "../support/server-process";

function launch(env: Env, args = [...QUICK_START, inject("serverEntry")]) {
  const server = spawnServer(args, env);
  onTestFinished(async () => void (await server.signal("SIGTERM")));
  return server;
}

/** Returns what a refused start printed on standard error, which must be one line. */
async function refusal(env: Env, args?: string[]) {
  const server = launch({ WATCHBILL_DATA_DIR: await createFolder(), ...env }, args);
  expect(await server.exited).toBe(1);
  expect(server.output.stderr).toMatch(/^[^\n{]+\.\n$/);
  return server.output.stderr;
}

/** A port of the test's own that hangs up on whoever connects. */
async function occupiedPort() {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

const health = async (url: string) => (await fetch(`${url}/health`)).status;

describe("with no database given", () => {
  test("it runs its own, keeps the folder to itself, and stops cleanly", async () => {
    const env = { WATCHBILL_DATA_DIR: await createFolder() };
    const server = launch(env);
    const { url, setupLink } = await server.ready;
    expect(await health(url)).toBe(200);
    expect(setupLink).toContain(`${url}/setup?token=`);

    expect(await refusal(env)).toContain(`Another Watchbill is using the data folder ${env.WATCHBILL_DATA_DIR}`);
    expect(await health(url)).toBe(200);

    expect(await server.signal("SIGINT")).toBe(0);
    expect(existsSync(join(env.WATCHBILL_DATA_DIR, "postgres", "postmaster.pid"))).toBe(false);
    const entries = server.output.stderr
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(entries.filter(({ level }) => level !== "info")).toEqual([]);
  });

  test("after kill -9 it can start again at once, and leaves no Postgres behind", async () => {
    const env = { WATCHBILL_DATA_DIR: await createFolder() };
    const first = launch(env);
    await first.ready;
    await first.signal("SIGKILL");

    const second = launch(env);
    expect(await health((await second.ready).url)).toBe(200);
    await second.signal("SIGKILL");
    await expect.poll(() => existsSync(join(env.WATCHBILL_DATA_DIR, "postgres", "postmaster.pid"))).toBe(false);
  });

  test("it exits with a fault when its Postgres stops", async () => {
    const dataDir = await createFolder();
    const server = launch({ WATCHBILL_DATA_DIR: dataDir });
    await server.ready;
    process.kill(Number.parseInt(await readFile(join(dataDir, "postgres", "postmaster.pid"), "utf8"), 10), "SIGINT");
    expect(await server.exited).toBe(1);
    expect(server.output.stderr).toContain("The private Postgres stopped");
  });
});

test("replicas can boot together on an empty database", async () => {
  const databaseUrl = await createDatabase();
  const replicas = await Promise.all([startWatchbill({ databaseUrl }), startWatchbill({ databaseUrl })]);
  for (const replica of replicas) onTestFinished(async () => void (await replica.stop()));
  expect(await Promise.all(replicas.map(({ url }) => health(url)))).toEqual([200, 200]);
});

describe("it refuses to start, in one sentence,", () => {
  test("on a taken port", async () => {
    const port = await occupiedPort();
    expect(await refusal({ PORT: `${port}` })).toContain(`Port ${port} on 127.0.0.1 is taken`);
  });

  test("when the database is out of reach or turns it away, without showing the password", async () => {
    const port = await occupiedPort();
    const unreachable = await refusal({ DATABASE_URL: `postgresql://user:hunter2@127.0.0.1:${port}/db` });
    expect(unreachable).toContain(`Cannot connect to the database at 127.0.0.1:${port}`);
    const denied = await refusal({
      DATABASE_URL: Object.assign(new URL(inject("postgresUrl")), { password: "hunter2" }).href,
    });
    expect(denied).toContain("password authentication failed");
    expect(unreachable + denied).not.toContain("hunter2");
  });

  test("with a key that does not match the database, which still opens with the right one", async () => {
    const server = await startWatchbill();
    onTestFinished(async () => void (await server.stop()));
    await server.stop();
    const env = { DATABASE_URL: server.databaseUrl, WATCHBILL_SECRET: "another-key-0123456789abcdef01234" };
    expect(await refusal(env)).toContain("WATCHBILL_SECRET does not match this database");
    await server.restart();
    expect(await health(server.url)).toBe(200);
  });

  test("with a bad variable", async () => {
    expect(await refusal({ PORT: "eighty" })).toBe("PORT must be a whole number from 0 to 65535.\n");
  });

  test("when the data folder cannot be made", async () => {
    const file = join(await createFolder(), "file");
    await writeFile(file, "");
    expect(await refusal({ WATCHBILL_DATA_DIR: file })).toContain(`Cannot write to the data folder ${file}`);
  });

  test.each(["bin/watchbill.js", "scripts/start.js"])("when %s is run by too old a Node", async (script) => {
    const pretend = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.18.3"})';
    expect(await refusal({}, ["--import", pretend, join(packageRoot, script)])).toContain("needs Node 20.19 or later");
  });
});
