export type HeldRows<Row> = { rows: { row: Row; dropped: boolean }[]; arrived: number };

/** Keeps the rows on screen in their places with their newest values, and only counts those that came since. */
export function holdRows<Row extends { id: string }>(shown: Row[], fresh: Row[]): HeldRows<Row> {
  const newest = new Map(fresh.map((row) => [row.id, row]));
  const rows = shown.map((row) => ({ row: newest.get(row.id) ?? row, dropped: !newest.has(row.id) }));
  return { rows, arrived: fresh.length - rows.filter(({ dropped }) => !dropped).length };
}
