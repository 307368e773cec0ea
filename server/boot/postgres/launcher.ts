import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { chmod, chown, cp, mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StartError } from "../start-error";
import { type Binaries, linkEmbeddedLibraries, program } from "./binaries";

type Account = { uid: number; gid: number };

/** Runs Postgres programs on a cluster folder, as an account that Postgres accepts. */
export type Launcher = {
  own(folder: string): Promise<void>;
  run(name: string, folder: string, args: string[]): ChildProcess;
  close(): Promise<void>;
};

function idOf(flag: string, name: string): number {
  return Number.parseInt(spawnSync("id", [flag, name], { encoding: "utf8" }).stdout, 10);
}

/** Postgres refuses to run as root. */
function unprivilegedAccount(): Account | null {
  if (process.getuid?.() !== 0) return null;
  for (const name of ["postgres", "nobody"]) {
    const account = { uid: idOf("-u", name), gid: idOf("-g", name) };
    if (account.uid > 0) return account;
  }
  throw new StartError(
    "Postgres cannot run as root and there is no postgres or nobody account; start as another user.",
  );
}

function canRun(folder: string, account: Account | null): boolean {
  return ["postgres", "initdb"].every(
    (name) => spawnSync(program(folder, name), ["--version"], { ...account, cwd: "/" }).status === 0,
  );
}

/** For an install that the account cannot reach, or that is read-only and lacks the libraries' links. */
async function copyWithinReach(binaries: Binaries, account: Account | null): Promise<string> {
  if (!binaries.embedded) {
    throw new StartError(
      `Only root can run the Postgres in ${binaries.folder}; start as another user or set DATABASE_URL.`,
    );
  }
  const copy = await mkdtemp(join(tmpdir(), "watchbill-postgres-"));
  await cp(join(binaries.folder, "..", ".."), copy, { recursive: true, verbatimSymlinks: true });
  for (const entry of ["", ...(await readdir(copy, { recursive: true }))]) await chmod(join(copy, entry), 0o755);
  linkEmbeddedLibraries(copy);
  if (canRun(join(copy, "native", "bin"), account)) return copy;
  await rm(copy, { recursive: true });
  throw new StartError(
    `The Postgres that npm installed runs neither in its place nor from ${tmpdir()}; install one or set DATABASE_URL.`,
  );
}

async function handOver(folder: string, { uid, gid }: Account): Promise<void> {
  if ((await stat(folder)).uid === uid) return;
  for (const entry of await readdir(folder, { recursive: true })) await chown(join(folder, entry), uid, gid);
  await chown(folder, uid, gid);
}

export async function createLauncher(binaries: Binaries): Promise<Launcher> {
  const account = unprivilegedAccount();
  const copy = canRun(binaries.folder, account) ? null : await copyWithinReach(binaries, account);
  const bin = copy ? join(copy, "native", "bin") : binaries.folder;
  const inherited = Object.entries(process.env).filter(([name]) => /^(PATH|SystemRoot|TZ|(DY)?LD_.*)$/i.test(name));
  const env = { ...Object.fromEntries(inherited), LC_ALL: "C", NODE_ENV: process.env.NODE_ENV };
  const options = {
    ...account,
    cwd: "/",
    // Ctrl-C goes to a whole process group, and Postgres must outlast the engine.
    detached: process.platform !== "win32",
  };

  function run(name: string, folder: string, args: string[]): ChildProcess {
    if (!account || process.platform !== "linux") {
      return spawn(program(bin, name), args, { ...options, env: { ...env, PGDATA: folder } });
    }
    // The account may not pass through root's home. An open descriptor lets it in with no permission widened.
    const descriptor = openSync(folder, "r");
    try {
      return spawn(program(bin, name), args, {
        ...options,
        env: { ...env, PGDATA: "/proc/self/fd/3" },
        stdio: ["pipe", "pipe", "pipe", descriptor],
      });
    } finally {
      closeSync(descriptor);
    }
  }

  return {
    run,
    own: async (folder) => void (account && (await handOver(folder, account))),
    close: async () => void (copy && (await rm(copy, { recursive: true, force: true }))),
  };
}
