import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { packageRoot } from "@/server/boot/package-root";
import { describeMachine, spreadOf } from "./support/sampling";

type Resident = { id?: string; parent?: string; megabytes: number; name: string };

const STARTS = 5;
const IDLE_SECONDS = 30;

/** Ready means that the health check passes and a page has been served. */
async function start(dataDir: string): Promise<{ npm: ChildProcess; seconds: number }> {
  const began = performance.now();
  const npm = spawn("npm", ["start"], {
    cwd: packageRoot,
    env: { ...process.env, PORT: "0", WATCHBILL_DATA_DIR: dataDir, DATABASE_URL: "", LOG_LEVEL: "warn" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  for await (const line of createInterface({ input: npm.stdout })) {
    const url = /^Watchbill is ready at (\S+)/.exec(line)?.[1];
    if (!url) continue;
    for (const path of ["/health", "/"]) {
      const response = await fetch(url + path);
      await response.arrayBuffer();
      if (response.ok) continue;
      await stop(npm);
      throw new Error(`${path} answered ${response.status}.`);
    }
    return { npm, seconds: (performance.now() - began) / 1000 };
  }
  throw new Error("The server stopped before it was ready.");
}

async function stop(npm: ChildProcess): Promise<void> {
  npm.kill("SIGTERM");
  await once(npm, "exit");
}

/** A process and all that descend from it, without Postgres. */
function residentProcesses(pid: number | undefined): Resident[] {
  const all = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss=,comm="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .map(([id, parent, kib, ...name]) => ({ id, parent, megabytes: (Number(kib) * 1024) / 1e6, name: name.join(" ") }))
    .filter(({ name }) => !name.includes("postgres"));
  const family = (member: Resident): Resident[] => [
    member,
    ...all.filter(({ parent }) => parent === member.id).flatMap(family),
  ];
  return all.filter(({ id }) => id === String(pid)).flatMap(family);
}

const dataDir = mkdtempSync(join(tmpdir(), "watchbill-bench-"));
try {
  console.log(describeMachine());
  await stop((await start(dataDir)).npm);
  const times: number[] = [];
  let resident: Resident[] = [];
  for (let round = 1; round <= STARTS; round++) {
    const { npm, seconds } = await start(dataDir);
    times.push(seconds);
    if (round === STARTS) {
      await sleep(IDLE_SECONDS * 1000);
      resident = residentProcesses(npm.pid);
    }
    await stop(npm);
  }
  const median = spreadOf(times).p50;
  console.log(`A later start: median ${median.toFixed(1)} s (${times.map((time) => time.toFixed(1)).join(", ")})`);
  const total = resident.reduce((sum, { megabytes }) => sum + megabytes, 0);
  const parts = resident.map(({ name, megabytes }) => `${name} ${megabytes.toFixed(0)}`).join(", ");
  console.log(`Resident after ${IDLE_SECONDS} s idle, without Postgres: ${total.toFixed(0)} MB (${parts})`);
} finally {
  rmSync(dataDir, { recursive: true, force: true });
}
