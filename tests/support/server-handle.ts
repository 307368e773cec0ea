import { createApiClient } from "./api";
import { type Env, spawnServer } from "./server-process";

const ADMIN_TOKEN = "test-admin-token-0123456789abcdef";

export type ServerHandle = Awaited<ReturnType<typeof runServer>>;

/** Starts a server that can be stopped, killed and started again on the same port. */
export async function runServer(args: string[], settings: Env) {
  const env: Env = { WATCHBILL_ADMIN_TOKEN: ADMIN_TOKEN, ...settings };
  let current = spawnServer(args, env);
  const processes = [current];
  const { url, setupLink } = await current.ready;
  const token = env.WATCHBILL_ADMIN_TOKEN ?? "";

  const handle = {
    url,
    token,
    setupLink,
    api: createApiClient(url, token),
    pid: () => current.pid,
    /** Everything that this server has printed, across restarts. */
    logs: () => processes.map(({ output }) => output.stdout + output.stderr).join(""),
    /** Resolves with the exit code. */
    stop: () => current.signal("SIGTERM"),
    kill: () => current.signal("SIGKILL"),
    async restart() {
      await handle.stop();
      current = spawnServer(args, { ...env, PORT: new URL(url).port });
      processes.push(current);
      handle.setupLink = (await current.ready).setupLink;
    },
  };
  return handle;
}
