import clsx from "clsx";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { LIMITS } from "@/server/contract/limits";
import { useWorkers } from "../data/agents";
import { asList, asText } from "../registry/draft";
import { useDraft, useField } from "../registry/draft-context";
import { AgentName } from "../ui/badge";
import { IconButton } from "../ui/button";
import { Field, Select } from "../ui/field";
import { plural } from "../ui/format";
import { agentLabel } from "./step-picker";

export function AgentsField({ label, fewest = 1 }: { label: string; fewest?: number }): ReactNode {
  const agents = useWorkers().data ?? [];
  const { value, set, error } = useField("agents");
  const { attempted } = useDraft();
  const chosen = asList(value).map(asText);
  const tooFew = attempted ? `Choose at least ${plural(fewest, "agent")}.` : undefined;
  return (
    <Field label={label} error={chosen.length < fewest ? tooFew : error}>
      {chosen.length > 0 && (
        <ul className="flex flex-wrap gap-1.5">
          {[...chosen.entries()].map(([place, name]) => {
            const agent = agents.find((it) => it.name === name);
            return (
              <li
                key={place}
                title={agent?.description}
                className={clsx("flex min-w-0 items-center rounded-md border pl-2", !agent && "border-bad text-bad")}
              >
                <AgentName name={name} scripted={agent?.scripted ?? false} />
                <IconButton icon={X} label={`Remove ${name}`} onClick={() => set(chosen.toSpliced(place, 1))} />
              </li>
            );
          })}
        </ul>
      )}
      <Select
        value=""
        disabled={chosen.length >= LIMITS.agentsPerRun}
        onChange={(event) => set([...chosen, event.target.value])}
      >
        <option value="">Add an agent…</option>
        {agents.map((agent) => (
          <option key={agent.name} value={agent.name}>
            {agentLabel(agent)}
          </option>
        ))}
      </Select>
    </Field>
  );
}
