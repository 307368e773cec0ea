import { idSchema } from "@/server/contract/values";
import { searchWords } from "@/server/rules/search-words";
import { sql, type Tx, write } from "./database";
import { Prisma } from "./generated/client";

/** Makes a run findable by its text as that now stands, and by the short form of its id. */
export async function indexRun(tx: Tx, id: string, text?: { task: string; output: string | null }): Promise<void> {
  const { task, output } =
    text ?? (await tx.run.findUniqueOrThrow({ where: { id }, select: { task: true, output: true } }));
  const words = [id.slice(-8), task, output ?? ""].flatMap(searchWords);
  await write(
    tx,
    sql`INSERT INTO run_words VALUES (${id}::uuid, array_to_tsvector(${words}::text[]))
    ON CONFLICT ("runId") DO UPDATE SET words = excluded.words`,
  );
}

export async function indexOutput(tx: Tx, id: string, output: string): Promise<void> {
  await write(
    tx,
    sql`UPDATE run_words SET words = words || array_to_tsvector(${searchWords(output)}::text[]) WHERE "runId" = ${id}::uuid`,
  );
}

export async function indexLabels(tx: Tx, id: string, labels: Record<string, string>): Promise<void> {
  if (Object.keys(labels).length === 0) return;
  await write(
    tx,
    sql`INSERT INTO run_label SELECT ${id}::uuid, key, value FROM json_each_text(${JSON.stringify(labels)}::json)`,
  );
}

/** For a query on `run`: it has this id, or each word of the search begins one of its words. */
export function matchesSearch(search: string): Prisma.Sql {
  if (idSchema.safeParse(search).success) return Prisma.sql`id = ${search}::uuid`;
  const query = searchWords(search).map((word) => `'${word}':*`);
  if (query.length === 0) return Prisma.sql`false`;
  return Prisma.sql`id IN (SELECT "runId" FROM run_words WHERE words @@ ${query.join(" & ")}::tsquery)`;
}
