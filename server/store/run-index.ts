import { idSchema } from "@/server/contract/values";
import { searchWords } from "@/server/rules/search-words";
import { sql, type Tx, write } from "./database";
import { Prisma } from "./generated/client";
import type { RunRow } from "./rows";

type Findable = Pick<RunRow, "id" | "task" | "labels"> & { output?: string | null };

/** Makes a run findable by its text, by the short form of its id, and by its labels. */
export async function indexRun(tx: Tx, { id, task, output, labels }: Findable): Promise<void> {
  const words = [id.slice(-8), task, output ?? ""].flatMap(searchWords);
  await write(
    tx,
    sql`INSERT INTO run_words VALUES (${id}::uuid, array_to_tsvector(${words}::text[]))
    ON CONFLICT ("runId") DO UPDATE SET words = excluded.words`,
  );
  if (Object.keys(labels).length === 0) return;
  await write(
    tx,
    sql`INSERT INTO run_label SELECT ${id}::uuid, key, value FROM json_each_text(${JSON.stringify(labels)}::json)`,
  );
}

/** For a run whose text has been rewritten. */
export async function reindexRun(tx: Tx, id: string): Promise<void> {
  await tx.runLabel.deleteMany({ where: { runId: id } });
  const select = { id: true, task: true, output: true, labels: true };
  await indexRun(tx, (await tx.run.findUniqueOrThrow({ where: { id }, select })) as Findable);
}

export async function indexOutput(tx: Tx, id: string, output: string): Promise<void> {
  await write(
    tx,
    sql`UPDATE run_words SET words = words || array_to_tsvector(${searchWords(output)}::text[]) WHERE "runId" = ${id}::uuid`,
  );
}

/** For a query on `run`: it has this id, or each word of the search begins one of its words. */
export function matchesSearch(search: string): Prisma.Sql {
  if (idSchema.safeParse(search).success) return Prisma.sql`id = ${search}::uuid`;
  const query = searchWords(search).map((word) => `'${word}':*`);
  if (query.length === 0) return Prisma.sql`false`;
  return Prisma.sql`id IN (SELECT "runId" FROM run_words WHERE words @@ ${query.join(" & ")}::tsquery)`;
}
