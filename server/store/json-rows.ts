/**
 * For a wide row that is read all the time, and so is fetched as one JSON value: `pg` describes and parses each column
 * anew for every query, which costs more than the query. Inside JSON a time is text, so those columns are named here.
 */
export function withTimes<Row>(row: Row, times: readonly (keyof Row)[]): Row {
  for (const column of times) {
    const value = row[column];
    if (typeof value === "string") row[column] = new Date(value) as Row[keyof Row];
  }
  return row;
}
