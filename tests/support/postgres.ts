import { inject } from "vitest";
import { createDatabaseIn, FROM_TEMPLATE } from "./databases";

export { query } from "./databases";

/** Returns the URL of an empty database in the test run's cluster. */
export function createDatabase(options = "") {
  return createDatabaseIn(inject("postgresUrl"), options);
}

/** Returns the URL of a new database that has had every migration. */
export function createMigratedDatabase() {
  return createDatabase(FROM_TEMPLATE);
}
