import { randomUUID } from "node:crypto";
import pg from "pg";
import { inject } from "vitest";

/** Runs SQL on a connection of its own, and returns the rows. */
export async function query<Row extends pg.QueryResultRow>(databaseUrl: string, text: string, params?: unknown[]) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    return (await client.query<Row>(text, params)).rows;
  } finally {
    await client.end();
  }
}

/** Returns the URL of an empty database in the test run's cluster. */
export async function createDatabase(options = "") {
  const url = new URL(inject("postgresUrl"));
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await query(url.href, `CREATE DATABASE ${name} ${options}`);
  url.pathname = name;
  return url.href;
}
