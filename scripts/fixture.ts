import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { version } from "@/package.json";
import { backUp } from "@/server/boot/backup/back-up";
import { packageRoot } from "@/server/boot/package-root";
import { runServer } from "@/tests/support/server-handle";
import { openSmallShop } from "@/tests/support/small-shop";

const folder = join(packageRoot, "tests", "fixtures", "releases", version);
const dataDir = await mkdtemp(join(tmpdir(), "watchbill-fixture-"));
const key = "the key of a fixture, which guards nothing";
const env = { WATCHBILL_DATA_DIR: dataDir, WATCHBILL_SECRET: key };
const server = await runServer(["--import", "tsx", join(packageRoot, "tests", "support", "server-entry.ts")], env);
try {
  const shop = await openSmallShop(server.api);
  const { head } = await server.api.get("/audit/verify");
  await mkdir(folder, { recursive: true });
  Object.assign(process.env, env, { DATABASE_URL: "" });
  await backUp(join(folder, "database.backup"), { force: true });
  await writeFile(join(folder, "contents.json"), `${JSON.stringify({ key, head, ...shop }, null, 2)}\n`);
  console.log(`Wrote ${relative(process.cwd(), folder)}`);
} finally {
  await server.stop();
  await rm(dataDir, { recursive: true, force: true });
}
