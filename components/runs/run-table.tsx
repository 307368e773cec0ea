import { ArrowUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { RunSummary } from "@/server/contract/runs";
import type { Page } from "@/server/contract/values";
import { setUrlState } from "../data/url-state";
import { Button } from "../ui/button";
import { Table } from "../ui/table";
import { holdRows } from "./hold-rows";
import { RunColumns, RunRow } from "./run-row";

type RunTableProps = { page: Page<RunSummary>; isFirstPage: boolean; empty: ReactNode };

export function RunTable({ page, isFirstPage, empty }: RunTableProps): ReactNode {
  const [shown, setShown] = useState(page);
  if (shown.items.length === 0 && page.items.length > 0) setShown(page);
  if (shown.items.length === 0) return empty;

  const { rows, arrived } = holdRows(shown.items, page.items);
  const more = arrived === page.items.length && page.nextCursor ? "+" : "";
  return (
    <>
      <div role="status" className="sticky top-14 z-10 flex h-0 pl-48 md:pl-56">
        {arrived > 0 && (
          <Button
            size="sm"
            variant="primary"
            icon={ArrowUp}
            className="mt-0.5 shadow-pop"
            onClick={() => setShown(page)}
          >
            {`${arrived}${more} new`}
          </Button>
        )}
      </div>
      <Table label="Runs" head={<RunColumns />}>
        {rows.map(({ row, dropped }) => (
          <RunRow key={row.id} row={row} dropped={dropped} />
        ))}
      </Table>
      <div className="flex justify-end gap-2 px-4 py-3 md:px-6">
        {!isFirstPage && <Button onClick={() => setUrlState({ cursor: null }, "push")}>Newest</Button>}
        {shown.nextCursor && <Button onClick={() => setUrlState({ cursor: shown.nextCursor }, "push")}>Older</Button>}
      </div>
    </>
  );
}
