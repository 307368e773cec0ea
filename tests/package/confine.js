import { execFileSync, spawn } from "node:child_process";
import { readlinkSync } from "node:fs";

// Started by `unshare --mount`, so no other process sees these mounts.
if (readlinkSync("/proc/self/ns/mnt") === readlinkSync(`/proc/${process.ppid}/ns/mnt`)) {
  throw new Error("This must run in a mount namespace of its own.");
}

const { bin, account, hidden, readOnly } = JSON.parse(process.argv[2]);
for (const folder of hidden) execFileSync("mount", ["--no-mtab", "-t", "tmpfs", "-o", "ro", "none", folder]);
for (const folder of readOnly) execFileSync("mount", ["--no-mtab", "--bind", "-o", "ro", folder, folder]);

const server = spawn(bin, ["serve", "--json"], { ...account, stdio: "inherit" });
process.on("SIGTERM", () => server.kill("SIGTERM"));
server.on("exit", (code) => process.exit(code ?? 1));
