import type { Metadata } from "next";
import type { ReactNode } from "react";
import { RunsScreen } from "@/components/runs/runs-screen";

export const metadata: Metadata = { title: "Runs" };

export default function Page(): ReactNode {
  return <RunsScreen />;
}
