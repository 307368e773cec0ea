import pg from "pg";
import { log } from "@/server/log";
import { nameSession, REPLICA } from "./replicas";

/** A new connection has to warm its caches and plan every statement again, which slows the first runs of each rush. */
export const KEEP_OPEN = { idleTimeoutMillis: 300_000, keepAlive: true, keepAliveInitialDelayMillis: 10_000 };

/** The connections that have reported an error. The statement under way fails too, which is where it is handled. */
export const broken = new WeakSet<pg.PoolClient>();

/** Keeps a lost connection from taking the process down, and names each session for `replica`. */
export function tend(pool: pg.Pool, replica?: string): pg.Pool {
  return pool
    .on("error", (error) => log.warn({ cause: error.message }, "lost an idle database connection"))
    .on("connect", (connection) => {
      connection.on("error", () => broken.add(connection));
      if (replica) nameSession(connection, replica);
    });
}

/**
 * A pool for DBOS. Its own listens for errors only once it has been handed a connection, so one that Postgres ends in
 * the packet that opens it would take the process down.
 */
export function openSidePool(connectionString: string): pg.Pool {
  return tend(new pg.Pool({ connectionString, max: 4, connectionTimeoutMillis: 10_000, ...KEEP_OPEN }), REPLICA);
}
