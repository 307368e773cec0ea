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
