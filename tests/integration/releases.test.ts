import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { version } from "@/package.json";
import { packageRoot } from "@/server/boot/package-root";
import { useCommand } from "../support/command";
import { createDatabase } from "../support/postgres";
import { expectShopToCarryOn } from "../support/restored-shop";
import { createFolder, startWatchbill } from "../support/server";

const FOLDER = join(packageRoot, "tests", "fixtures", "releases");
const releases = readdirSync(FOLDER).filter((name) => /^\d/.test(name));
const watchbill = useCommand();

test("this release has a fixture", () => {
  expect(releases, "run `npm run fixture`").toContain(version);
});

test.each(releases)("the database of %s opens, and its waiting work finishes", async (release) => {
  const { key, head, ...shop } = JSON.parse(await readFile(join(FOLDER, release, "contents.json"), "utf8"));
  const databaseUrl = await createDatabase();
  const env = { DATABASE_URL: databaseUrl, WATCHBILL_SECRET: key, WATCHBILL_DATA_DIR: await createFolder() };
  const restored = await watchbill(["restore", join(FOLDER, release, "database.backup")], env);
  expect(restored.code, restored.stderr).toBe(0);

  const server = await startWatchbill({ databaseUrl, env });
  onTestFinished(async () => void (await server.stop()));
  await expectShopToCarryOn(server, shop);
  expect(await server.api.get(`/audit/verify?head=${head}`)).toMatchObject({ ok: true });
});
