import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { createApiClient } from "../support/api";
import type { User } from "./workshop";

const TOKEN = "test-admin-token-0123456789abcdef";

type Confinement = { hidden: string[]; readOnly: string[] };

/** Runs `watchbill serve` as a user, with some folders emptied or made read-only for that process alone. */
export async function serve(bin: string, { account, env, home }: User, confinement: Confinement) {
  const script = [join(import.meta.dirname, "confine.js"), JSON.stringify({ bin, account, ...confinement })];
  const child = spawn("unshare", ["--mount", "--propagation", "private", process.execPath, ...script], {
    cwd: home,
    env: { ...env, PORT: "0", LOG_LEVEL: "debug", WATCHBILL_ADMIN_TOKEN: TOKEN },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const ended = Promise.all([once(child, "close"), text(child.stderr)]);
  async function stop() {
    child.kill("SIGTERM");
    const [[code], log] = await ended;
    return { code, log: log.trim().split("\n") };
  }
  onTestFinished(async () => void (await stop()));

  for await (const line of createInterface({ input: child.stdout })) {
    const { status, url } = JSON.parse(line);
    if (status !== "ready") continue;
    child.stdout.resume();
    return { url: url as string, api: createApiClient(url, TOKEN), stop };
  }
  throw new Error(`The server did not start:\n${(await ended)[1]}`);
}
