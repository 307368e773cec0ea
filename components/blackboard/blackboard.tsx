import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { History, Pencil, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { BlackboardEntry } from "@/server/contract/blackboard";
import type { Run } from "@/server/contract/runs";
import { useCan } from "../data/session";
import { trpc } from "../data/trpc";
import { setUrlState, useUrlState } from "../data/url-state";
import { Button, IconButton } from "../ui/button";
import { ErrorNotice } from "../ui/states";
import { RelativeTime } from "../ui/time";
import { EntryEditor } from "./entry-editor";
import { EntryHistory } from "./entry-history";
import { EntryValue, Writer } from "./entry-parts";

const PAGE = 25;

/** A key that is new goes last, so that the rows being read stay where they are. */
function useSteadyOrder(entries: BlackboardEntry[]): BlackboardEntry[] {
  const [order, setOrder] = useState<string[]>([]);
  const byKey = new Map(entries.map((entry) => [entry.key, entry]));
  const keys = [...new Set([...order.filter((key) => byKey.has(key)), ...byKey.keys()])];
  if (keys.join() !== order.join()) setOrder(keys);
  return keys.flatMap((key) => byKey.get(key) ?? []);
}

function Row({ entry, run, onEdit }: { entry: BlackboardEntry; run: Run; onEdit?: () => void }): ReactNode {
  return (
    <li className="grid grid-cols-[minmax(0,1fr)_auto] items-start gap-x-3 gap-y-0.5 py-2 pr-1 pl-3 lg:grid-cols-[12rem_minmax(0,1fr)_20rem_auto]">
      <span className="wrap-anywhere font-medium font-mono">{entry.key}</span>
      <div className="min-w-0 max-lg:col-span-2">
        <EntryValue value={entry.value} />
      </div>
      <span className="flex min-w-0 items-center gap-2 text-muted max-lg:col-span-2 lg:justify-end">
        <span className="text-faint tabular-nums">v{entry.version}</span>
        <Writer entry={entry} run={run} />
        <span className="text-faint">
          <RelativeTime at={entry.at} />
        </span>
      </span>
      <span className="-my-1 flex max-lg:col-start-2 max-lg:row-start-1">
        <IconButton icon={History} label={`History of ${entry.key}`} onClick={() => setUrlState({ key: entry.key })} />
        {onEdit && <IconButton icon={Pencil} label={`Edit ${entry.key}`} onClick={onEdit} />}
      </span>
    </li>
  );
}

export function Blackboard({ run }: { run: Run }): ReactNode {
  const [cursors, setCursors] = useState<string[]>([]);
  const [editing, setEditing] = useState<{ entry: BlackboardEntry | null }>();
  const [historyKey, setHistoryKey] = useUrlState("key");
  const { data, error } = useQuery(
    trpc.blackboard.list.queryOptions(
      { id: run.id, limit: PAGE, cursor: cursors.at(-1) },
      { placeholderData: keepPreviousData },
    ),
  );
  const entries = useSteadyOrder(data?.items ?? []);
  const next = data?.nextCursor;
  // A failed run can be retried, and a missing key may be why it failed.
  const writable = useCan("operate") && run.status !== "succeeded" && run.status !== "cancelled";
  if (entries.length === 0 && !writable && !error && !editing) return null;
  return (
    <section aria-label="Blackboard" className="flex min-w-0 flex-col gap-3">
      <div className="flex items-center justify-between gap-3">
        <div className="flex min-w-0 flex-wrap items-baseline gap-x-3">
          <h2 className="font-semibold">Blackboard</h2>
          {data?.items.length === 0 && (
            <p className="text-muted">Empty. This run's agents and operators can share values here.</p>
          )}
        </div>
        {writable && (
          <Button size="sm" icon={Plus} onClick={() => setEditing({ entry: null })}>
            Add a key
          </Button>
        )}
      </div>
      <ErrorNotice error={error} />
      <ul aria-label="Keys" className="divide-y rounded-lg border empty:hidden">
        {entries.map((entry) => (
          <Row key={entry.key} entry={entry} run={run} onEdit={writable ? () => setEditing({ entry }) : undefined} />
        ))}
      </ul>
      {(next || cursors.length > 0) && (
        <nav aria-label="Pages of keys" className="flex justify-end gap-2">
          <Button size="sm" disabled={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
            Previous keys
          </Button>
          <Button
            size="sm"
            disabled={!next || next === cursors.at(-1)}
            onClick={() => next && setCursors([...cursors, next])}
          >
            Next keys
          </Button>
        </nav>
      )}
      {editing && <EntryEditor run={run} entry={editing.entry} onClose={() => setEditing(undefined)} />}
      {historyKey && <EntryHistory run={run} name={historyKey} onClose={() => setHistoryKey(null)} />}
    </section>
  );
}
