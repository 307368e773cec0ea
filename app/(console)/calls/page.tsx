import type { Metadata } from "next";
import type { ReactNode } from "react";
import { CallsScreen } from "@/components/incident/calls-screen";

export const metadata: Metadata = { title: "Calls" };

export default function Page(): ReactNode {
  return <CallsScreen />;
}
