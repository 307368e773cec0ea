import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AgentList } from "@/components/agents/agent-list";

export const metadata: Metadata = { title: "Agents" };

export default function Page(): ReactNode {
  return <AgentList />;
}
