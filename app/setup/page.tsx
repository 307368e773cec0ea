import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SetupScreen } from "@/components/auth/setup-screen";

export const metadata: Metadata = { title: "Set up" };

export default function Page(): ReactNode {
  return <SetupScreen />;
}
