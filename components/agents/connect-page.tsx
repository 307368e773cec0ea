"use client";

import { type ReactNode, useState } from "react";
import { useCan } from "../data/session";
import { useUrlState } from "../data/url-state";
import { PageBody, PageHeader } from "../ui/page";
import { NotAllowed } from "../ui/states";
import { AgentPage } from "./agent-page";
import { ConnectForm } from "./connect-form";
import { FirstTask } from "./first-task";

export function ConnectPage(): ReactNode {
  const mayConnect = useCan("configure");
  const [saved, setSaved] = useState<string>();
  const [meansAgent] = useUrlState("agent");
  if (meansAgent) return <AgentPage name="connect" />;
  return (
    <>
      <PageHeader parent={{ label: "Agents", href: "/agents" }} title="Connect a model" />
      <PageBody narrow>
        {!mayConnect && <NotAllowed>Only an admin can connect a model.</NotAllowed>}
        {mayConnect && (saved ? <FirstTask agent={saved} /> : <ConnectForm onSaved={setSaved} />)}
      </PageBody>
    </>
  );
}
