"use client";

import { PlugZap } from "lucide-react";
import type { ReactNode } from "react";
import type { AgentConnector } from "@/server/contract/connections";
import { HoldBadge } from "../incident/hold-controls";
import { ResourceList } from "../registry/resource-list";
import { LoadSamplesButton } from "../settings/sample-team";
import { ScriptedBadge } from "../ui/badge";
import { ButtonLink } from "../ui/button";
import { AgentForm } from "./agent-form";
import { OversightCell } from "./oversight";
import { LowestTrust } from "./trust-score";

function originOf(connector: AgentConnector): string {
  if ("model" in connector) return connector.model;
  return connector.type === "external" ? "Elsewhere" : "A2A";
}

export function AgentList(): ReactNode {
  return (
    <ResourceList
      kind="Agent"
      Form={AgentForm}
      blank={{ connector: { type: "openai" } }}
      lesson="An agent is a model, an A2A service or your own code, with a list of tools. Connect your own, or look around with a scripted team that needs no key."
      shortcut={
        <ButtonLink href="/agents/connect" variant="primary" icon={PlugZap}>
          Connect an agent
        </ButtonLink>
      }
      emptyAction={<LoadSamplesButton />}
      badge={(agent) => (
        <>
          <HoldBadge scope="agent" name={agent.name} />
          {agent.scripted && <ScriptedBadge />}
        </>
      )}
      columns={[
        { title: "Runs on", className: "w-40 max-xl:hidden", cell: (agent) => originOf(agent.connector) },
        { title: "Oversight", className: "w-46 max-md:hidden", cell: (agent) => <OversightCell agent={agent.name} /> },
        {
          title: "Capabilities",
          className: "w-40 max-2xl:hidden",
          cell: (agent) =>
            [...agent.capabilities.map(({ name }) => name), ...(agent.generalist ? ["Generalist"] : [])].join(", "),
        },
        { title: "Tools", className: "w-16 max-xl:hidden", cell: (agent) => agent.tools.length },
        {
          title: "Trust",
          className: "w-42",
          cell: (agent) => <LowestTrust agent={agent} />,
        },
      ]}
    />
  );
}
