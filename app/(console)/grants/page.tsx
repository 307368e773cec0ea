import type { Metadata } from "next";
import type { ReactNode } from "react";
import { GrantsScreen } from "@/components/inbox/grants-screen";

export const metadata: Metadata = { title: "Grants" };

export default function Page(): ReactNode {
  return <GrantsScreen />;
}
