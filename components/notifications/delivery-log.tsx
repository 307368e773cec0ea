"use client";

import { useQuery } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Delivery, deliveryStatusSchema } from "@/server/contract/deliveries";
import { trpc } from "../data/trpc";
import { setUrlState, useUrlChoice, useUrlState } from "../data/url-state";
import { holdRows } from "../runs/hold-rows";
import { Button } from "../ui/button";
import { Card, Section } from "../ui/card";
import { Select } from "../ui/field";
import { ErrorNotice, Skeleton } from "../ui/states";
import { Status } from "../ui/status";
import { VOCABULARY } from "../ui/status-vocabulary";
import { Table, Td, Th, Tr } from "../ui/table";
import { RelativeTime } from "../ui/time";
import { DeliveryPanel, subjectOf } from "./delivery-panel";

function DeliveryRow({ delivery, named }: { delivery: Delivery; named: boolean }): ReactNode {
  const [selected, select] = useUrlState("delivery");
  const { id, status, notifier, note, attempts, createdAt } = delivery;
  return (
    <Tr selected={selected === id} className="last:border-b-0 hover:bg-hover/60">
      <Td>
        <Status of="delivery" value={status} plain />
      </Td>
      <Td>
        <button
          type="button"
          onClick={() => select(id)}
          className="block max-w-full truncate font-medium outline-none after:absolute after:inset-0 after:-outline-offset-2 after:outline-info focus-visible:after:outline-2 focus-visible:after:outline-solid"
        >
          {subjectOf(delivery)}
          {named && <span className="font-normal text-muted"> · {notifier}</span>}
        </button>
      </Td>
      <Td className="@max-3xl:hidden text-muted">{note ?? attempts.at(-1)?.message}</Td>
      <Td className="@max-lg:hidden text-right text-muted">{attempts.length}</Td>
      <Td className="@max-md:hidden text-muted">
        <RelativeTime at={createdAt} />
      </Td>
    </Tr>
  );
}

/** While someone points at the rows or has one open, new ones are counted and not let in. */
function DeliveryTable({ items, named }: { items: Delivery[]; named: boolean }): ReactNode {
  const [shown, setShown] = useState(items);
  const [pointing, setPointing] = useState(false);
  const [selected] = useUrlState("delivery");
  if (!pointing && !selected && shown !== items) setShown(items);
  const { rows, arrived } = holdRows(shown, items);
  return (
    <Card
      className="@container relative overflow-hidden"
      onPointerEnter={() => setPointing(true)}
      onPointerLeave={() => setPointing(false)}
    >
      {arrived > 0 && (
        <Button
          size="sm"
          variant="primary"
          icon={ArrowUp}
          className="absolute top-0.5 left-1/2 z-10"
          onClick={() => setShown(items)}
        >
          {`${arrived} new`}
        </Button>
      )}
      <Table
        label="Deliveries"
        head={
          <>
            <Th className="w-32">Status</Th>
            <Th className="@3xl:w-72">Message</Th>
            <Th className="@max-3xl:hidden">Result</Th>
            <Th className="@max-lg:hidden w-20 text-right">Attempts</Th>
            <Th className="@max-md:hidden w-28">Queued</Th>
          </>
        }
      >
        {rows.map(({ row }) => (
          <DeliveryRow key={row.id} delivery={row} named={named} />
        ))}
      </Table>
    </Card>
  );
}

export function DeliveryLog({ notifier }: { notifier?: string }): ReactNode {
  const [choice] = useUrlChoice("status", ["any", ...deliveryStatusSchema.options]);
  const [cursor] = useUrlState("cursor");
  const [selected, select] = useUrlState("delivery");
  const status = choice === "any" ? undefined : choice;
  const log = useQuery(trpc.deliveries.list.queryOptions({ notifier, status, cursor }));
  const older = log.data?.nextCursor;
  const filter = (
    <Select
      aria-label="Status"
      value={status ?? ""}
      onChange={({ target }) => setUrlState({ status: target.value, cursor: null })}
    >
      <option value="">Any status</option>
      {deliveryStatusSchema.options.map((option) => (
        <option key={option} value={option}>
          {VOCABULARY.delivery[option].word}
        </option>
      ))}
    </Select>
  );
  return (
    <Section title="Delivery log" actions={filter}>
      {!log.data && (log.error ? <ErrorNotice error={log.error} /> : <Skeleton className="h-28" />)}
      {log.data?.items.length === 0 && (
        <p className="rounded-lg border border-dashed px-3 py-2.5 text-muted">
          {status
            ? "No delivery has this status."
            : "Each message will be listed here, with every attempt to deliver it."}
        </p>
      )}
      {log.data && log.data.items.length > 0 && (
        <DeliveryTable key={`${status} ${cursor}`} items={log.data.items} named={!notifier} />
      )}
      <div className="flex justify-end gap-2 empty:hidden">
        {cursor && <Button onClick={() => setUrlState({ cursor: null }, "push")}>Newest</Button>}
        {older && <Button onClick={() => setUrlState({ cursor: older }, "push")}>Older</Button>}
      </div>
      {selected && <DeliveryPanel id={selected} onSelect={select} />}
    </Section>
  );
}
