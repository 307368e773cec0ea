import pg from "pg";
import { v7 as newId } from "uuid";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { sendBurst } from "@/server/store/burst";
import { atOnce, closeDatabase, db, openDatabase, piped, read, sql, write } from "@/server/store/database";
import { CommitInDoubt, DatabaseLost } from "@/server/store/outages";
import { insertRows, patchRow } from "@/server/store/row-sql";
import { useStage } from "../support/stage";

const stage = useStage();
const add = (tx, n) => write(tx, sql`INSERT INTO tally VALUES (${n})`);
const stored = async () => (await stage.server.sql("SELECT n FROM tally ORDER BY n")).map(({ n }) => n);
const endSession = sql`SELECT pg_terminate_backend(pg_backend_pid())`;

beforeAll(async () => {
  await stage.server.sql("CREATE TABLE tally (n int PRIMARY KEY)");
  await stage.server.sql("CREATE TABLE note (id uuid PRIMARY KEY, a text, b text, copy text)");
  openDatabase(stage.server.databaseUrl);
});
beforeEach(async () => void (await stage.server.sql("TRUNCATE tally")));
afterAll(closeDatabase);

test("reads and Prisma see the writes before them, and nobody else does until the commit", async () => {
  await piped(async (tx) => {
    await add(tx, 1);
    expect(await tx.$queryRaw`SELECT n FROM tally`).toEqual([{ n: 1 }]);
    await add(tx, 2);
    const both = [read(tx, sql`SELECT max(n) FROM tally`), read(tx, sql`SELECT ${"a"}::text AS a, NULL AS b`)];
    expect(await Promise.all(both)).toEqual([[{ max: 2 }], [{ a: "a", b: null }]]);
    expect(await stored()).toEqual([]);
  });
  expect(await stored()).toEqual([1, 2]);
});

test("a body that throws takes Prisma's changes back with its own", async () => {
  const failing = piped(async (tx) => {
    await add(tx, 1);
    await tx.$executeRaw`INSERT INTO tally VALUES (2)`;
    expect(await tx.run.count()).toBe(0);
    throw new Error("No");
  });
  await expect(failing).rejects.toThrow("No");
  expect(await stored()).toEqual([]);
});

const NEXT = {
  "the commit": async () => {},
  "a read": (tx) => read(tx, sql`SELECT 1`),
  "Prisma's query": (tx) => tx.run.count(),
  "a read whose error is swallowed": (tx) => read(tx, sql`SELECT 1`).catch(() => {}),
};

test.each(Object.entries(NEXT))(
  "a failed write that leaves with %s is the error, and nothing is stored",
  async (_, next) => {
    const failing = piped(async (tx) => {
      for (const n of [1, 1, 2]) await add(tx, n);
      await next(tx);
    });
    await expect(failing).rejects.toThrow("duplicate key");
    expect(await stored()).toEqual([]);
  },
);

test.each(Object.entries(NEXT))("a value that cannot be written, before %s, stores nothing", async (_, next) => {
  const failing = piped(async (tx) => {
    await add(tx, { n: 1n });
    await next(tx);
    await add(tx, 2);
  });
  await expect(failing).rejects.toThrow(/BigInt|has ended/);
  expect(await stored()).toEqual([]);
});

test("a failure of Prisma's that the body swallows is not taken for a commit", async () => {
  const failing = piped((tx) => tx.$queryRaw`SELECT 1 / 0`.catch(() => {}));
  await expect(failing).rejects.toThrow("rolled back");
});

test("a statement that was first sent behind a failure works the next time", async () => {
  const ask = (by) =>
    piped((tx) => Promise.all([read(tx, sql`SELECT 6 / ${by}::int AS q`), read(tx, sql`SELECT 7 AS r`)]));
  await expect(ask(0)).rejects.toThrow("division by zero");
  for (const by of [2, 3]) expect(await ask(by)).toEqual([[{ q: 6 / by }], [{ r: 7 }]]);
});

test("a transaction that has ended takes no more statements", async () => {
  for (const use of [async () => {}, (tx) => tx.run.count()]) {
    const [tx] = await piped(async (tx) => [tx, await use(tx)]);
    await expect(add(tx, 1)).rejects.toThrow("has ended");
    await expect(tx.$executeRaw`INSERT INTO tally VALUES (2)`).rejects.toThrow();
  }
  expect(await stored()).toEqual([]);
});

test("a connection lost before the commit is told from one lost during it", async () => {
  await expect(piped((tx) => read(tx, endSession))).rejects.toBeInstanceOf(DatabaseLost);
  await expect(piped((tx) => write(tx, endSession))).rejects.toBeInstanceOf(CommitInDoubt);
  expect(await read(db(), sql`SELECT 1 AS n`)).toEqual([{ n: 1 }]);
});

test("statements sent at once stand or fall together", async () => {
  await expect(atOnce(sql`INSERT INTO tally VALUES (1)`, sql`SELECT 1 / 0`)).rejects.toThrow("division by zero");
  expect(await atOnce(sql`INSERT INTO tally VALUES (2)`, sql`SELECT n FROM tally`)).toEqual([[], [{ n: 2 }]]);
});

test("changes to a row are merged, but never past a statement that could see them", async () => {
  const row = { id: newId(), a: "first" };
  await piped(async (tx) => {
    await insertRows(tx, "note", [row]);
    await patchRow(tx, "note", row, { a: "second", b: "kept" });
    await write(tx, sql`UPDATE note SET copy = a`);
    await patchRow(tx, "note", row, { a: "third" });
    await patchRow(tx, "note", row, { a: "last", b: undefined });
  });
  expect(await stage.server.sql("SELECT a, b, copy FROM note")).toEqual([{ a: "last", b: "kept", copy: "second" }]);
});

test("a statement that was closed behind a failure, and not parsed again, works the next time", async () => {
  const eight = sql`SELECT 8 AS n`;
  const failing = piped(async (tx) => {
    await write(tx, eight);
    const first = read(tx, sql`SELECT 1 / 0`).catch(() => {});
    await new Promise((resolve) => process.nextTick(resolve));
    await Promise.all([first, read(tx, eight)]);
  });
  await expect(failing).rejects.toThrow("division by zero");
  expect(await piped((tx) => read(tx, eight))).toEqual([{ n: 8 }]);
});

test("an answered burst stops the clock of a query_timeout", async () => {
  const client = new pg.Client({ connectionString: stage.server.databaseUrl, pipeline: true, query_timeout: 60_000 });
  await client.connect();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    const answers = sendBurst(client, [sql`SELECT 1 AS n`]);
    expect(vi.getTimerCount()).toBe(1);
    expect(await answers).toMatchObject([{ rows: [{ n: 1 }] }]);
    expect(vi.getTimerCount()).toBe(0);
  } finally {
    vi.useRealTimers();
    await client.end();
  }
});
