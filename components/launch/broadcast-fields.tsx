import { type ReactNode, useState } from "react";
import type { Json } from "@/server/contract/values";
import { useWorkers } from "../data/agents";
import { useField } from "../registry/draft-context";
import { ChoiceField, NumberField } from "../registry/fields";
import { FieldRow } from "../registry/form-layout";
import { AgentsField } from "./agents-field";
import { capabilityOptions } from "./step-picker";

export function BroadcastFields(): ReactNode {
  const capabilities = Object.keys(capabilityOptions(useWorkers().data ?? []));
  const [agents, capability] = [useField("agents"), useField("capability")];
  const [setAside, putAside] = useState<Json>([]);

  function onChoose(name: string): void {
    if (agents.value) putAside(agents.value);
    agents.set(name ? undefined : setAside);
    capability.set(name || undefined);
  }
  const holders = Object.fromEntries(capabilities.map((name) => [name, `Every agent with ${name}`]));
  return (
    <>
      <FieldRow>
        <ChoiceField
          path="capability"
          label="Send to"
          options={{ "": "The agents I choose", ...holders }}
          onChoose={onChoose}
        />
        <NumberField path="minSuccess" label="How many must succeed" placeholder="All" />
      </FieldRow>
      {capability.value === undefined && <AgentsField label="Agents" />}
    </>
  );
}
