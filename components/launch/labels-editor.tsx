import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { LIMITS } from "@/server/contract/limits";
import { Button, IconButton } from "../ui/button";
import { Input } from "../ui/field";
import { Fault } from "./fault";
import type { LabelRow } from "./run-draft";

type LabelsEditorProps = { rows: LabelRow[]; error?: string; onChange: (rows: LabelRow[]) => void };

export function LabelsEditor({ rows, error, onChange }: LabelsEditorProps): ReactNode {
  function change(id: number, changes: Partial<LabelRow>): void {
    onChange(rows.map((row) => (row.id === id ? { ...row, ...changes } : row)));
  }
  const twice = rows.find((row, index) => row.name && rows.findIndex(({ name }) => name === row.name) < index);
  const clash = twice && `Two labels are named "${twice.name}".`;
  return (
    <fieldset className="flex flex-col items-start gap-2">
      <legend className="mb-1.5 font-medium">Labels</legend>
      {rows.map(({ id, name, value }) => (
        <div key={id} className="flex w-full items-center gap-2">
          <Input
            aria-label="Label name"
            placeholder="ticket"
            required
            autoFocus={name === ""}
            ref={(input) => input?.setCustomValidity((id === twice?.id && clash) || "")}
            value={name}
            onChange={(event) => change(id, { name: event.target.value })}
          />
          <Input
            aria-label="Label value"
            placeholder="4812"
            value={value}
            onChange={(event) => change(id, { value: event.target.value })}
          />
          <IconButton icon={X} label="Remove label" onClick={() => onChange(rows.filter((row) => row.id !== id))} />
        </div>
      ))}
      <Fault>{clash ?? error}</Fault>
      <Button
        size="sm"
        icon={Plus}
        disabled={rows.length >= LIMITS.labelsPerRun}
        onClick={() => onChange([...rows, { id: (rows.at(-1)?.id ?? 0) + 1, name: "", value: "" }])}
      >
        Add label
      </Button>
    </fieldset>
  );
}
