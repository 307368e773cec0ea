import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Card } from "../ui/card";
import { ErrorState, SkeletonRows } from "../ui/states";
import { Table } from "../ui/table";
import { usePaged } from "../ui/use-paged";

type SettingsTableProps<Item> = {
  label: string;
  query: UseQueryResult<Item[]>;
  head: ReactNode;
  empty?: ReactNode;
  children: (item: Item) => ReactNode;
};

export function SettingsTable<Item>({ label, query, head, empty, children }: SettingsTableProps<Item>): ReactNode {
  const items = query.data;
  const { shown, pager } = usePaged(`Pages of ${label}`, items);
  return (
    <Card className="overflow-hidden [&_tbody_tr:last-child]:border-0">
      {!items && (query.error ? <ErrorState error={query.error} onRetry={query.refetch} /> : <SkeletonRows />)}
      {items?.length === 0 && empty}
      {items && items.length > 0 && (
        <Table label={label} head={head}>
          {shown.map(children)}
        </Table>
      )}
      <div className="border-t px-4 py-1.5 empty:hidden">{pager}</div>
    </Card>
  );
}
