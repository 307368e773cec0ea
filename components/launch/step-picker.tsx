import type { ReactNode } from "react";
import type { Agent } from "@/server/contract/agent";
import { Field, Select } from "../ui/field";

export type Step = { agent?: string; capability?: string };

type StepPickerProps = { agents: Agent[]; value: Step; error?: string; onChange: (step: Step) => void };

export function StepPicker({ agents, value, error, onChange }: StepPickerProps): ReactNode {
  const capabilities = [...new Set(agents.flatMap((agent) => agent.capabilities.map(({ name }) => name)))].sort();
  const hint = value.capability
    ? "Watchbill picks an agent that has this capability."
    : agents.find(({ name }) => name === value.agent)?.description;
  return (
    <Field label="Agent or capability" hint={hint} error={error}>
      <Select value={JSON.stringify(value)} onChange={(event) => onChange(JSON.parse(event.target.value))}>
        <option value="{}">Let Watchbill choose</option>
        <optgroup label="Agents">
          {agents.map(({ name, scripted }) => (
            <option key={name} value={JSON.stringify({ agent: name })}>
              {scripted ? `${name} (scripted)` : name}
            </option>
          ))}
        </optgroup>
        <optgroup label="Capabilities">
          {capabilities.map((capability) => (
            <option key={capability} value={JSON.stringify({ capability })}>
              {capability}
            </option>
          ))}
        </optgroup>
      </Select>
    </Field>
  );
}
