import type { ReactNode } from "react";
import { useWorkers } from "../data/agents";
import { Select } from "../ui/field";

type AgentSelectProps = { value: string; onChange: (agent: string) => void; unchosen?: string };

/** `unchosen` says what an empty value means. */
export function AgentSelect({ value, onChange, unchosen = "Let the router choose" }: AgentSelectProps): ReactNode {
  const agents = useWorkers();
  return (
    <Select value={value} onChange={(event) => onChange(event.target.value)}>
      <option value="">{unchosen}</option>
      {agents.data?.map(({ name, scripted }) => (
        <option key={name} value={name}>
          {scripted ? `${name} (scripted)` : name}
        </option>
      ))}
    </Select>
  );
}
