import type { ReactNode } from "react";
import { useWorkers } from "../data/agents";
import { Select } from "../ui/field";

/** An empty value leaves the choice to the router. */
export function AgentSelect({ value, onChange }: { value: string; onChange: (agent: string) => void }): ReactNode {
  const agents = useWorkers();
  return (
    <Select value={value} onChange={(event) => onChange(event.target.value)}>
      <option value="">Let the router choose</option>
      {agents.data?.map(({ name, scripted }) => (
        <option key={name} value={name}>
          {scripted ? `${name} (scripted)` : name}
        </option>
      ))}
    </Select>
  );
}
