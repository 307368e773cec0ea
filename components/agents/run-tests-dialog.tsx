"use client";

import { type ReactNode, useState } from "react";
import type { Agent } from "@/server/contract/agent";
import { refresh } from "../data/live";
import { api, trpc } from "../data/trpc";
import { useResources } from "../registry/queries";
import { Confirm } from "../ui/confirm";
import { Field, Select } from "../ui/field";
import { plural } from "../ui/format";
import { Notice } from "../ui/states";
import { thresholdsOf } from "./use-trust";

export function RunTestsDialog({ agent, onClose }: { agent: Agent; onClose: () => void }): ReactNode {
  const [capability, setCapability] = useState("");
  const [thresholds, setThresholds] = useState("");
  const sets = useResources("Thresholds").data ?? [];
  const tested = agent.capabilities.filter(({ tests }) => tests?.length);
  const count = tested
    .filter(({ name }) => !capability || name === capability)
    .flatMap(({ tests = [] }) => tests).length;
  const effects = useResources("Tool").data?.filter(
    ({ name, effect }) => effect !== "read" && agent.tools.includes(name),
  );

  async function start(): Promise<void> {
    await api.capabilities.test.mutate({
      name: agent.name,
      capability: capability || undefined,
      thresholds: thresholds || undefined,
    });
    await refresh(trpc.capabilities.pathKey());
  }

  return (
    <Confirm
      title={`Test ${agent.name}?`}
      description="Each test is an ordinary run: it is supervised, uses tokens and counts towards trust."
      action={`Run ${plural(count, "test")}`}
      danger={false}
      onConfirm={start}
      onClose={onClose}
    >
      <Notice tone="warn" title="Tools really run">
        Nothing is simulated. A call that policy or a person approves takes effect.
        {effects && effects.length > 0 && ` Its tools with effects: ${effects.map(({ name }) => name).join(", ")}.`}
      </Notice>
      {tested.length > 1 && (
        <Field label="Capability">
          <Select value={capability} onChange={({ target }) => setCapability(target.value)}>
            <option value="">All</option>
            {tested.map(({ name }) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {sets.length > 1 && (
        <Field label="Thresholds">
          <Select value={thresholds} onChange={({ target }) => setThresholds(target.value)}>
            <option value="">Its own set: {thresholdsOf(agent)}</option>
            {sets.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </Field>
      )}
    </Confirm>
  );
}
