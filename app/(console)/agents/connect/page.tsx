import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ConnectPage } from "@/components/agents/connect-page";

export const metadata: Metadata = { title: "Connect a model" };

export default function Page(): ReactNode {
  return <ConnectPage />;
}
