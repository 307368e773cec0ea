import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Card } from "../ui/card";
import { ErrorState, SkeletonRows } from "../ui/states";
import { Table } from "../ui/table";

type SettingsTableProps<Item> = {
  label: string;
  query: UseQueryResult<Item[]>;
  head: ReactNode;
  empty?: ReactNode;
  children: (item: Item) => ReactNode;
};

export function SettingsTable<Item>({ label, query, head, empty, children }: SettingsTableProps<Item>): ReactNode {
  const items = query.data;
  return (
    <Card className="overflow-hidden [&_tbody_tr:last-child]:border-0">
      {!items && (query.error ? <ErrorState error={query.error} onRetry={query.refetch} /> : <SkeletonRows />)}
      {items?.length === 0 && empty}
      {items && items.length > 0 && (
        <Table label={label} head={head}>
          {items.map(children)}
        </Table>
      )}
    </Card>
  );
}
