import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AgentPage } from "@/components/agents/agent-page";

export const metadata: Metadata = { title: "Agent" };

export default function Page(): ReactNode {
  return <AgentPage />;
}
