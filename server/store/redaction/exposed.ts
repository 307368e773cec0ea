import type { Attempt } from "@/server/contract/deliveries";
import { db, type PrismaTx, read, sql } from "../database";

/** A row of `setting` for each secret whose value was once stored in plain, and may be quoted in older records. */
const PREFIX = "exposed-secret:";
const BATCH = 500;
const FIRST_ID = "00000000-0000-0000-0000-000000000000";

/** `quotedIn` is where the answers of the secret's connector are kept. */
export type Exposed = { name: string; quotedIn: "runs" | "deliveries" };

export async function markExposed(tx: PrismaTx, secrets: Exposed[]): Promise<void> {
  const data = secrets.map(({ name, quotedIn }) => ({ key: PREFIX + name, value: quotedIn }));
  await tx.setting.createMany({ data, skipDuplicates: true });
}

export async function listExposed(): Promise<Exposed[]> {
  const rows = await db().setting.findMany({ where: { key: { startsWith: PREFIX } } });
  return rows.map(({ key, value }) => ({ name: key.slice(PREFIX.length), quotedIn: value as Exposed["quotedIn"] }));
}

export async function unmarkExposed(names: string[]): Promise<void> {
  await db().setting.deleteMany({ where: { key: { in: names.map((name) => PREFIX + name) } } });
}

type EventText = { runId: string; seq: number; text: string };

/** Every event. They are searched here and not in Postgres, which might log the text that is looked for. */
export async function* eventTexts(): AsyncGenerator<EventText> {
  for (let last: Omit<EventText, "text"> | undefined = { runId: FIRST_ID, seq: 0 }; last; ) {
    const rows: EventText[] = await read(
      db(),
      sql`SELECT "runId", seq, data::text AS text FROM event WHERE ("runId", seq) > (${last.runId}::uuid, ${last.seq})
      ORDER BY "runId", seq LIMIT ${BATCH}`,
    );
    yield* rows;
    last = rows.at(-1);
  }
}

/** Changes one message at a time, because a sender may be adding an attempt to the same delivery. */
export async function maskAttempts(mask: (message: string) => string): Promise<void> {
  for (let after: string | undefined = FIRST_ID; after; ) {
    const rows: { id: string; attempts: Attempt[] }[] = await read(
      db(),
      sql`SELECT id, attempts FROM delivery WHERE id > ${after}::uuid ORDER BY id LIMIT ${BATCH}`,
    );
    for (const { id, attempts } of rows) {
      for (const [index, { message }] of attempts.entries()) {
        const masked = mask(message);
        if (masked === message) continue;
        await db().$executeRaw`UPDATE delivery
          SET attempts = jsonb_set(attempts, ${[String(index), "message"]}::text[], to_jsonb(${masked}::text)) WHERE id = ${id}::uuid`;
      }
    }
    after = rows.at(-1)?.id;
  }
}
