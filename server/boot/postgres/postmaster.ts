import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/server/log";
import { StartError } from "../start-error";
import type { Launcher } from "./launcher";

const PREDECESSOR_WAIT_MS = 20_000;
const RETRY_MS = 200;
const CLIENT_GRACE_MS = 2_000;
/** The last server's Postgres is still stopping, or another program took the port first. */
const PASSING_FAULT = /lock file .* already exists|shared memory block .* still in use|could not create any TCP/;

export type Postmaster = { port: number; exited: Promise<void>; stop(): Promise<void> };

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** The shell's input ends when this process dies, even by `kill -9`. Windows ends children with their parent. */
function stopWithThisProcess(postgres: ChildProcess): void {
  if (process.platform === "win32" || !postgres.pid) return;
  const watchdog = spawn("/bin/sh", ["-c", 'read -r _ || kill -INT "$1"', "watchbill-watchdog", `${postgres.pid}`], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  postgres.once("exit", () => watchdog.stdin.on("error", () => {}).end("\n"));
}

/** Resolves with null once Postgres takes connections, or with its reason for stopping. */
function startupFault(postgres: ChildProcess): Promise<string | null> {
  return new Promise((resolve, reject) => {
    let fault = "it gave no reason";
    if (postgres.stderr) {
      createInterface({ input: postgres.stderr }).on("line", (line) => {
        log.debug({ line }, "postgres");
        fault = /^(?:FATAL|PANIC|postgres): +(.*)/.exec(line)?.[1] ?? fault;
        if (line.includes("database system is ready to accept connections")) resolve(null);
      });
    }
    postgres.once("error", reject).once("close", () => resolve(fault));
  });
}

/** A pool reports itself closed before its connections have gone, so they get a moment before they are cut. */
async function stop(postgres: ChildProcess, exited: Promise<void>): Promise<void> {
  postgres.kill("SIGTERM");
  const cut = setTimeout(() => postgres.kill("SIGINT"), CLIENT_GRACE_MS);
  await exited;
  clearTimeout(cut);
}

export async function startPostmaster(
  launcher: Launcher,
  folder: string,
  settings: Record<string, string>,
): Promise<Postmaster> {
  const deadline = Date.now() + PREDECESSOR_WAIT_MS;
  for (;;) {
    const port = settings.port ? Number(settings.port) : await freePort();
    const fixed = {
      port,
      listen_addresses: "127.0.0.1",
      unix_socket_directories: "",
      logging_collector: "off",
      log_line_prefix: "",
      // A failed statement can quote a task or a secret.
      log_min_error_statement: "panic",
      log_error_verbosity: "terse",
    };
    const args = Object.entries({ ...settings, ...fixed }).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    const postgres = launcher.run("postgres", folder, args);
    stopWithThisProcess(postgres);
    const exited = new Promise<void>((resolve) => postgres.once("exit", () => resolve()));
    const fault = await startupFault(postgres);
    if (fault === null) return { port, exited, stop: () => stop(postgres, exited) };
    if (!PASSING_FAULT.test(fault) || Date.now() > deadline) {
      throw new StartError(`The private Postgres in ${folder} did not start (${fault}).`);
    }
    await sleep(RETRY_MS);
  }
}
