import { AsyncLocalStorage } from "node:async_hooks";
import pg from "pg";
import type { Tx } from "./database";
import type { PrismaClient } from "./generated/client";
import type { Pipe } from "./pipe";

type Methods = Record<string, (...args: unknown[]) => unknown>;

const CONTROL = new Set(["BEGIN", "COMMIT", "ROLLBACK"]);

/** Prisma cannot be given a connection, so the pool hands this one to the transaction that is being opened. */
const offered = new AsyncLocalStorage<object>();

export class SharingPool extends pg.Pool {
  override connect(...callback: []): Promise<pg.PoolClient> {
    const connection = offered.getStore();
    return connection ? Promise.resolve(connection as pg.PoolClient) : super.connect(...callback);
  }
}

/** All that Prisma's adapter asks of a connection. The pipe's owner begins and ends the transaction, and releases it. */
function connectionOn(pipe: Pipe): object {
  const ignore = (): void => {};
  const query = async (config: pg.QueryConfig): Promise<object> => (CONTROL.has(config.text) ? {} : pipe.query(config));
  return { query, on: ignore, removeListener: ignore, release: ignore };
}

/** Prisma's client for a pipe's transaction. Most never use it, so nothing is set up before the first call. */
export function prismaOn(prisma: PrismaClient, pipe: Pipe): { tx: Tx; close: () => void } {
  let opened: Promise<Methods & Record<string, Methods>> | undefined;
  let close: (() => void) | undefined;
  function open(): NonNullable<typeof opened> {
    opened ??= new Promise((resolve, reject) => {
      const closed = new Promise<void>((done) => {
        close = done;
      });
      const lend = (tx: Tx): Promise<void> => {
        resolve(tx as never);
        return closed;
      };
      offered.run(connectionOn(pipe), () => prisma.$transaction(lend)).catch(reject);
    });
    return opened;
  }
  const byName = (get: (name: string) => unknown): object => new Proxy({}, { get: (_, name) => get(String(name)) });
  const tx = byName((name) =>
    name.startsWith("$")
      ? async (...args: unknown[]) => (await open())[name]?.(...args)
      : byName(
          (method) =>
            async (...args: unknown[]) =>
              (await open())[name]?.[method]?.(...args),
        ),
  );
  return { tx: tx as Tx, close: () => close?.() };
}
