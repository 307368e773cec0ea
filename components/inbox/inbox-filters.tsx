import clsx from "clsx";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { type EscalationKind, escalationKindSchema } from "@/server/contract/escalations";
import { setUrlState } from "../data/url-state";
import { Select } from "../ui/field";
import { VOCABULARY } from "../ui/status-vocabulary";
import { NameFilter } from "./name-filter";

export type InboxFilter = { kind?: EscalationKind; agent?: string; tool?: string; claimed?: "me" | "nobody" };

export function useInboxFilter(): InboxFilter {
  const params = useSearchParams();
  return {
    kind: escalationKindSchema.safeParse(params.get("kind")).data,
    agent: params.get("agent") || undefined,
    tool: params.get("tool") || undefined,
    claimed: (["me", "nobody"] as const).find((who) => who === params.get("claimed")),
  };
}

function narrow(changes: Partial<Record<keyof InboxFilter, string>>): void {
  setUrlState({ ...changes, item: null });
}

export function clearInboxFilter(): void {
  narrow({ kind: "", agent: "", tool: "", claimed: "" });
}

export function InboxFilters({ filter, className }: { filter: InboxFilter; className?: string }): ReactNode {
  return (
    <search
      className={clsx(
        "grid shrink-0 grid-cols-2 gap-2 border-b px-4 py-2 sm:grid-cols-[repeat(4,minmax(0,11rem))] md:px-6",
        className,
      )}
    >
      <Select aria-label="Kind" value={filter.kind ?? ""} onChange={({ target }) => narrow({ kind: target.value })}>
        <option value="">Any kind</option>
        {escalationKindSchema.options.map((kind) => (
          <option key={kind} value={kind}>
            {VOCABULARY.kind[kind].word}
          </option>
        ))}
      </Select>
      <NameFilter kind="Agent" value={filter.agent} onChange={(agent) => narrow({ agent })} />
      <NameFilter kind="Tool" value={filter.tool} onChange={(tool) => narrow({ tool })} />
      <Select
        aria-label="Claimed by"
        value={filter.claimed ?? ""}
        onChange={({ target }) => narrow({ claimed: target.value })}
      >
        <option value="">Claimed or not</option>
        <option value="me">Claimed by me</option>
        <option value="nobody">Unclaimed</option>
      </Select>
    </search>
  );
}
