"use client";

import { PlugZap } from "lucide-react";
import type { ReactNode } from "react";
import { HoldBadge } from "../incident/hold-controls";
import { ResourceList } from "../registry/resource-list";
import { LoadSamplesButton } from "../settings/sample-team";
import { ScriptedBadge } from "../ui/badge";
import { ButtonLink } from "../ui/button";
import { AgentForm } from "./agent-form";
import { LowestTrust } from "./trust-score";

export function AgentList(): ReactNode {
  return (
    <ResourceList
      kind="Agent"
      Form={AgentForm}
      blank={{ connector: { type: "openai" } }}
      lesson="An agent is a model with instructions and a list of tools. Connect your own, or look around with a scripted team that needs no key."
      shortcut={
        <ButtonLink href="/agents/connect" variant="primary" icon={PlugZap}>
          Connect a model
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
        { title: "Model", className: "w-40 max-xl:hidden", cell: (agent) => agent.connector.model },
        {
          title: "Capabilities",
          className: "w-40 max-xl:hidden",
          cell: (agent) =>
            [...agent.capabilities.map(({ name }) => name), ...(agent.generalist ? ["Generalist"] : [])].join(", "),
        },
        { title: "Tools", className: "w-16 max-md:hidden", cell: (agent) => agent.tools.length },
        { title: "Trust", className: "w-42", cell: (agent) => <LowestTrust agent={agent.name} /> },
      ]}
    />
  );
}
