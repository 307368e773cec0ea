import { execFileSync, spawn } from "node:child_process";
import { chown, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { freePort } from "@/server/boot/postgres/postmaster";
import type { Teardown } from "@/server/boot/teardown";

const nobody = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));

/** Only the sizes and the idle time are tuned. Above all no start-up parameter is ignored, as none is by default. */
function settings(postgres: URL, port: number) {
  return `
[databases]
* = host=${postgres.hostname} port=${postgres.port}

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = session
default_pool_size = 200
max_client_conn = 400
; Each test file has databases of its own, whose idle connections would fill the cluster.
server_idle_timeout = 2
`;
}

/** Runs `program` in session mode before every database of a cluster, and returns its port. */
export async function startPgBouncer(program: string, postgresUrl: string, teardown: Teardown) {
  const postgres = new URL(postgresUrl);
  const port = await freePort();
  const folder = await mkdtemp(join(tmpdir(), "watchbill-pgbouncer-"));
  teardown.add(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "pgbouncer.ini"), settings(postgres, port));
  await writeFile(join(folder, "users.txt"), `"${postgres.username}" "${postgres.password}"\n`);
  // PgBouncer refuses to run as root.
  const account = process.getuid?.() === 0 ? { uid: nobody("-u"), gid: nobody("-g") } : undefined;
  if (account) await chown(folder, account.uid, account.gid);

  const child = spawn(program, ["pgbouncer.ini"], { ...account, cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  const closed = new Promise((resolve) => child.once("close", resolve));
  teardown.add(() => child.kill("SIGTERM") && closed);
  await new Promise<void>((resolve, reject) => {
    let reason = "it gave no reason";
    createInterface({ input: child.stderr }).on("line", (line) => {
      reason = line;
      if (line.includes("process up")) resolve();
    });
    child.once("error", ({ message }) => {
      reason = message;
    });
    closed.then(() => reject(new Error(`TEST_PGBOUNCER: ${program} did not start (${reason}).`)));
  });
  return String(port);
}
