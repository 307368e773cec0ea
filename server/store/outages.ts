import pg from "pg";

/** The database could not be reached, or went away before the commit was asked for. Nothing was stored. */
export class DatabaseLost extends Error {
  constructor(cause: unknown) {
    super("The connection to the database was lost.", { cause });
  }
}

/** The commit was asked for and got no answer. It may have happened, so its body must not be run again. */
export class CommitInDoubt extends Error {
  constructor(cause: unknown) {
    super("The database did not confirm a commit.", { cause });
  }
}

/** Out of disk, memory or connections; shutting down; failing to read or write its files; read-only. */
const CANNOT_STORE = /^(53|57P|58|25006)/;

/** Nothing was stored, through no fault of the statements, so the same ones may succeed later. */
export function isOutage(error: unknown): error is Error {
  return error instanceof DatabaseLost || (error instanceof pg.DatabaseError && CANNOT_STORE.test(error.code ?? ""));
}
