import { mkdir, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { applyMigrations, MIGRATIONS_FOLDER } from "@/server/boot/migrations";
import { log } from "@/server/log";
import { diffToSchema } from "./schema-diff";
import { startScratchPostgres } from "./scratch-postgres";

const name = process.argv[2];
if (!name || !/^[a-z0-9_]+$/.test(name)) {
  console.error("Name the migration in lower case, digits and underscores: npm run migration -- add_labels");
  process.exit(1);
}

log.level = "warn";
const postgres = await startScratchPostgres();
try {
  await applyMigrations(postgres.url);
  const sql = await diffToSchema(postgres.url);
  if (sql === null) {
    console.log("The migrations already match the schema.");
  } else {
    const folder = join(MIGRATIONS_FOLDER, `${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}_${name}`);
    await mkdir(folder);
    await writeFile(join(folder, "migration.sql"), `${sql.trim()}\n`);
    console.log(`Wrote ${relative(process.cwd(), join(folder, "migration.sql"))}`);
  }
} finally {
  await postgres.stop();
}
