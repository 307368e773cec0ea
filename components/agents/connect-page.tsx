"use client";

import { Brain, Code, type LucideIcon, Network } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCan } from "../data/session";
import { useUrlChoice, useUrlState } from "../data/url-state";
import { resourceHref } from "../registry/kinds";
import { ButtonLink } from "../ui/button";
import { PageBody, PageHeader } from "../ui/page";
import { NotAllowed } from "../ui/states";
import { A2aImport } from "./a2a-import";
import { AgentPage } from "./agent-page";
import { ChoiceCard } from "./choice-card";
import { ConnectForm } from "./connect-form";
import { ExternalForm, type Registered } from "./external-form";
import { FirstTask } from "./first-task";
import { GateSection } from "./gate-section";

const WAYS = ["model", "a2a", "external"] as const;

const ABOUT: Record<(typeof WAYS)[number], { icon: LucideIcon; title: string; line: string }> = {
  model: { icon: Brain, title: "A model", line: "Watchbill runs the loop, watches each reply and gates every tool." },
  a2a: { icon: Network, title: "An A2A agent", line: "Paste its address. Watchbill gives it tasks and watches them." },
  external: {
    icon: Code,
    title: "An agent that runs elsewhere",
    line: "Keep your code. Its tools ask Watchbill before they run.",
  },
};

function Ways(): ReactNode {
  const [way, setWay] = useUrlChoice("way", WAYS);
  const [saved, setSaved] = useState<string>();
  const [registered, setRegistered] = useState<Registered>();
  if (saved) return <FirstTask agent={saved} />;
  if (registered) {
    return (
      <>
        <GateSection agent={registered.agent} made={registered.token} />
        <div className="flex gap-2">
          <ButtonLink href={resourceHref({ kind: "Agent", name: registered.agent })}>See the agent</ButtonLink>
          <ButtonLink href="/policies?new=1">Write a policy for its tools</ButtonLink>
        </div>
      </>
    );
  }
  return (
    <>
      <div role="radiogroup" aria-label="What to connect" className="grid gap-2 sm:grid-cols-3">
        {WAYS.map((option) => {
          const { icon: Icon, title, line } = ABOUT[option];
          return (
            <ChoiceCard key={option} group="way" checked={option === way} onChoose={() => setWay(option)}>
              <Icon className="mt-1 mb-2 size-4 text-muted max-sm:hidden" />
              <span className="block font-medium">{title}</span>
              <span className="mt-0.5 block text-muted text-xs">{line}</span>
            </ChoiceCard>
          );
        })}
      </div>
      {way === "model" && <ConnectForm onSaved={setSaved} />}
      {way === "a2a" && <A2aImport />}
      {way === "external" && <ExternalForm onRegistered={setRegistered} />}
    </>
  );
}

export function ConnectPage(): ReactNode {
  const mayConnect = useCan("configure");
  const [meansAgent] = useUrlState("agent");
  if (meansAgent) return <AgentPage name="connect" />;
  return (
    <>
      <PageHeader parent={{ label: "Agents", href: "/agents" }} title="Connect an agent" />
      <PageBody narrow>{mayConnect ? <Ways /> : <NotAllowed>Only an admin can connect an agent.</NotAllowed>}</PageBody>
    </>
  );
}
