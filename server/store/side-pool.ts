import pg from "pg";
import { log } from "@/server/log";
import { KEEP_IDLE_MS } from "./database";
import { nameSession, REPLICA } from "./replicas";

/**
 * A pool for DBOS. Its own listens for errors only once it has been handed a connection, so one that Postgres ends in
 * the packet that opens it would take the process down.
 */
export function openSidePool(connectionString: string): pg.Pool {
  return new pg.Pool({
    connectionString,
    max: 4,
    connectionTimeoutMillis: 10_000,
    idleTimeoutMillis: KEEP_IDLE_MS,
    keepAlive: true,
  })
    .on("error", (error) => log.warn({ cause: error.message }, "lost an idle database connection"))
    .on("connect", (connection) => {
      // The statement under way fails too, which is where it is reported.
      connection.on("error", () => {});
      nameSession(connection, REPLICA);
    });
}
