"use client";

import { useQuery } from "@tanstack/react-query";
import { Grid3x3, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { type CapabilityRow, GAPS } from "@/server/contract/capabilities";
import { trpc } from "../data/trpc";
import { useUrlChoice, useUrlState } from "../data/url-state";
import { ButtonLink } from "../ui/button";
import { SidePanel } from "../ui/dialog";
import { Input, Select } from "../ui/field";
import { plural } from "../ui/format";
import { PageHeader, Toolbar } from "../ui/page";
import { EmptyState, ErrorState, SkeletonRows } from "../ui/states";
import { Segmented } from "../ui/tabs";
import { CapabilityDetail, GapBadges } from "./capability-detail";
import { MatrixGrid } from "./matrix-grid";
import { GAP_TERMS } from "./terms";

const LAYOUTS = [
  { value: "packed", label: "Packed" },
  { value: "grid", label: "Grid" },
] as const;

/** About as many agents as a desk has room for side by side. */
const GRID_AGENTS = 10;

/** Work that nobody can take comes first. */
function gravestFirst(a: CapabilityRow, b: CapabilityRow): number {
  const isGrave = ({ gaps }: CapabilityRow): number => Number(gaps.some((gap) => GAP_TERMS[gap].tone === "bad"));
  return isGrave(b) - isGrave(a);
}

function matches({ name, holders }: CapabilityRow, search: string): boolean {
  return [name, ...holders.map(({ agent }) => agent)].some((text) => text.toLowerCase().includes(search.toLowerCase()));
}

function PhoneList({ rows, onOpen }: { rows: CapabilityRow[]; onOpen: (capability: string) => void }): ReactNode {
  return (
    <ul aria-label="Capabilities" className="md:hidden">
      {rows.map(({ name, holders, gaps }) => (
        <li key={name} className="border-b">
          <button
            type="button"
            onClick={() => onOpen(name)}
            className="flex w-full flex-col gap-1 px-4 py-2.5 text-left -outline-offset-2"
          >
            <span className="flex w-full justify-between gap-3">
              <span className="truncate font-medium">{name}</span>
              <span className="shrink-0 text-muted">{plural(holders.length, "holder")}</span>
            </span>
            <span className="flex gap-1">
              <GapBadges gaps={gaps} />
            </span>
          </button>
        </li>
      ))}
    </ul>
  );
}

export function MatrixPage(): ReactNode {
  const matrix = useQuery(trpc.capabilities.matrix.queryOptions());
  const [search, setSearch] = useUrlState("q");
  const [gap, setGap] = useUrlChoice("gap", ["all", ...GAPS]);
  const [selected, select] = useUrlState("capability");
  const [layout, setLayout] = useUrlState("layout");
  if (!matrix.data?.items.length) {
    return (
      <>
        <PageHeader title="Capabilities" />
        {!matrix.data &&
          (matrix.error ? <ErrorState error={matrix.error} onRetry={matrix.refetch} /> : <SkeletonRows />)}
        {matrix.data && (
          <EmptyState
            icon={Grid3x3}
            title="No capabilities yet"
            actions={<ButtonLink href="/agents">Go to agents</ButtonLink>}
          >
            A capability is something that an agent is good at, and is how tasks find it. Give an agent one, and this
            page shows who holds what, how far each is trusted and tested, and where the gaps are.
          </EmptyState>
        )}
      </>
    );
  }

  const { items, generalists } = matrix.data;
  const rows = items
    .filter((row) => matches(row, search ?? "") && (gap === "all" || row.gaps.includes(gap)))
    .sort(gravestFirst);
  const agents = new Set(rows.flatMap(({ holders }) => holders.map(({ agent }) => agent)));
  const packed = layout ? layout === "packed" : agents.size > GRID_AGENTS;
  const open = items.find(({ name }) => name === selected);
  return (
    <>
      <PageHeader title="Capabilities">
        <span className="text-faint tabular-nums">{items.length}</span>
      </PageHeader>
      <Toolbar>
        <div className="min-w-0 flex-1 sm:max-w-56">
          <Input
            type="search"
            aria-label="Filter by capability or agent"
            placeholder="Capability or agent…"
            defaultValue={search ?? ""}
            onChange={(event) => setSearch(event.target.value)}
          />
        </div>
        <div className="w-40">
          <Select
            aria-label="Gap"
            value={gap}
            onChange={({ target }) => setGap(GAPS.find((it) => it === target.value) ?? "all")}
          >
            <option value="all">All capabilities</option>
            {GAPS.map((it) => (
              <option key={it} value={it}>
                {GAP_TERMS[it].word} ({items.filter(({ gaps }) => gaps.includes(it)).length})
              </option>
            ))}
          </Select>
        </div>
        <div className="max-md:hidden">
          <Segmented label="Layout" options={LAYOUTS} value={packed ? "packed" : "grid"} onChange={setLayout} />
        </div>
        <p className="ml-auto text-faint text-xs max-md:hidden">
          Each cell has trust above, and measured (or declared) coverage below.
        </p>
      </Toolbar>
      {rows.length === 0 ? (
        <EmptyState icon={SearchX} title="No capability matches these filters" />
      ) : (
        <>
          <MatrixGrid rows={rows} packed={packed} onOpen={select} />
          <PhoneList rows={rows} onOpen={select} />
        </>
      )}
      {open && (
        <SidePanel open title={open.name} onClose={() => select(null)}>
          <CapabilityDetail row={open} generalists={generalists} />
        </SidePanel>
      )}
    </>
  );
}
