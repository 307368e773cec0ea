import type { Metadata } from "next";
import type { ReactNode } from "react";
import { DashboardScreen } from "@/components/dashboard/dashboard-screen";

export const metadata: Metadata = { title: "Dashboard" };

export default function Page(): ReactNode {
  return <DashboardScreen />;
}
