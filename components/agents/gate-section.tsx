"use client";

import type { ReactNode } from "react";
import type { CreatedToken } from "@/server/contract/accounts";
import { useCan } from "../data/session";
import { useResources } from "../registry/queries";
import { Section } from "../ui/card";
import { Notice } from "../ui/states";
import { GateAccess } from "./gate-access";
import { GateSignal } from "./gate-signal";

/** For an agent that runs its own tools: whether it calls the gate, and how to make it. */
export function GateSection({ agent, made }: { agent: string; made?: CreatedToken }): ReactNode {
  const mayConnect = useCan("configure");
  const names = useResources("Agent").data?.find(({ name }) => name === agent)?.tools;
  const tool = useResources("Tool").data?.find(({ name }) => name === names?.[0]);
  return (
    <Section title="Guard its tools" description="It runs its own tools. Wrap each one, and it asks Watchbill first.">
      <GateSignal agent={agent} />
      {names?.length === 0 && (
        <Notice>
          It lists no tools, so the gate would refuse every call. Register them under Tools with the External connector,
          then add them to this agent.
        </Notice>
      )}
      {mayConnect && (
        <GateAccess key={agent} agent={agent} made={made} tool={tool ?? { name: "my_tool", inputSchema: {} }} />
      )}
    </Section>
  );
}
