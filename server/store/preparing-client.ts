import pg from "pg";
import { nameOf } from "./statement";

type Query = (this: pg.Client, ...args: unknown[]) => never;

const CHANGES_ROWS = /^\s*(INSERT|UPDATE|WITH)\b/;

/**
 * For DBOS, which would have Postgres parse and plan the same long statements for every workflow. Its reads are left
 * alone, since their text varies.
 */
export class PreparingClient extends pg.Client {
  override query(...[statement, values, ...rest]: unknown[]): never {
    const isFixed = typeof statement === "string" && Array.isArray(values) && CHANGES_ROWS.test(statement);
    const prepared = isFixed ? { name: nameOf(statement), text: statement } : statement;
    return (super.query as Query).call(this, prepared, values, ...rest);
  }
}
