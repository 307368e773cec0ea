import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chmod, chown, cp, mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export const MACHINE_POSTGRES = "/usr/lib/postgresql";

type Workshop = Awaited<ReturnType<typeof openWorkshop>>;
export type User = Awaited<ReturnType<Workshop["user"]>>;

const NETWORK_SETTING = /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS)$/i;

const output = (command: string, ...args: string[]) => execFileSync(command, args, { encoding: "utf8" }).trim();

/** A folder outside the checkout, with Node and npm where every account can reach them. */
export async function openWorkshop() {
  const npmCli = process.env.npm_execpath;
  if (process.getuid?.() !== 0 || !existsSync(MACHINE_POSTGRES) || !npmCli) {
    throw new Error("Run `npm run test:package` as root, on Debian or Ubuntu with the postgresql package.");
  }
  const folder = await mkdtemp(join(tmpdir(), "watchbill-package-"));
  await chmod(folder, 0o755);
  await cp(process.execPath, join(folder, "bin", "node"));
  await cp(join(npmCli, "..", ".."), join(folder, "npm"), { recursive: true });
  await symlink("../npm/bin/npm-cli.js", join(folder, "bin", "npm"));

  const engineRequests: string[] = [];
  const mirror = createServer((request, response) => {
    engineRequests.push(request.url ?? "");
    response.writeHead(403).end();
  });
  await once(mirror.listen(0, "127.0.0.1"), "listening");

  const shared = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK_SETTING.test(name))),
    PATH: `${join(folder, "bin")}:/usr/bin:/bin`,
    PRISMA_ENGINES_MIRROR: `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`,
    CHECKPOINT_DISABLE: "1",
    npm_config_registry: output("npm", "config", "get", "registry"),
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };

  return {
    folder,
    /** What Prisma asked of its download server, which is replaced by one that refuses. */
    engineRequests,

    /** An account with a new, private home, and so with no cached engine. */
    async user(name: "root" | "nobody") {
      const account = { uid: Number(output("id", "-u", name)), gid: Number(output("id", "-g", name)) };
      const home = await mkdtemp(join(folder, `${name}-`));
      await chown(home, account.uid, account.gid);
      const cache = name === "root" && { npm_config_cache: output("npm", "config", "get", "cache") };
      const env = { ...shared, ...cache, HOME: home };
      async function run(command: string, args: string[], cwd = home) {
        return (await promisify(execFile)(command, args, { ...account, env, cwd })).stdout.trim();
      }
      return { account, home, env, run };
    },

    async project(name: string) {
      await mkdir(join(folder, name));
      return join(folder, name);
    },

    async close() {
      mirror.close();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
