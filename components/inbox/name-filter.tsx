import type { ReactNode } from "react";
import { useResources } from "../registry/queries";
import { Select } from "../ui/field";

type NameFilterProps = { kind: "Agent" | "Tool"; value?: string; onChange: (name: string) => void };

/** A name from the URL is offered even if it has been deleted since: its past is still in the record. */
export function NameFilter({ kind, value = "", onChange }: NameFilterProps): ReactNode {
  const names = new Set([...(useResources(kind).data ?? []).map(({ name }) => name), ...(value ? [value] : [])]);
  return (
    <Select aria-label={kind} value={value} onChange={(event) => onChange(event.target.value)}>
      <option value="">Any {kind.toLowerCase()}</option>
      {[...names].map((name) => (
        <option key={name}>{name}</option>
      ))}
    </Select>
  );
}
