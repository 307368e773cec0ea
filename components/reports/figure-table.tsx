import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { Pager } from "../ui/pager";
import { Tr } from "../ui/table";

const PAGE = 31;
const CELL = "px-3 print:px-1.5";

type FigureTableProps<Row> = {
  label: string;
  rows: Row[];
  keyOf: (row: Row) => string;
  columns: Record<string, (row: Row) => ReactNode>;
  /** How many columns, from the left, hold words and not numbers. */
  wordColumns?: number;
};

/** No column is dropped or cut: a phone scrolls it sideways, and paper gets every page of it. */
export function FigureTable<Row>({ label, rows, keyOf, columns, wordColumns = 1 }: FigureTableProps<Row>): ReactNode {
  const [wantedPage, setPage] = useState(0);
  const page = Math.min(wantedPage, Math.ceil(rows.length / PAGE) - 1);
  const alignment = (column: number): string => (column < wordColumns ? "text-left" : "text-right");
  return (
    <>
      <div
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="overflow-x-auto rounded-lg border print:overflow-visible print:border-0 print:text-xs"
      >
        <table aria-label={label} className="w-full border-collapse whitespace-nowrap tabular-nums">
          <thead>
            <tr className="border-b">
              {Object.keys(columns).map((heading, column) => (
                <th
                  key={heading}
                  scope="col"
                  className={clsx(CELL, alignment(column), "h-8 font-medium text-faint text-xs")}
                >
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <Tr
                key={keyOf(row)}
                className={clsx(
                  "break-inside-avoid last:border-0",
                  Math.floor(index / PAGE) !== page && "not-print:hidden",
                )}
              >
                {Object.entries(columns).map(([heading, cellOf], column) => (
                  <td
                    key={heading}
                    className={clsx(
                      CELL,
                      alignment(column),
                      "print:first:wrap-anywhere h-9 print:h-7 print:first:whitespace-normal",
                    )}
                  >
                    {cellOf(row)}
                  </td>
                ))}
              </Tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="empty:hidden print:hidden">
        <Pager label={`Pages of ${label}`} page={page} size={PAGE} total={rows.length} onChange={setPage} />
      </div>
    </>
  );
}
