import type { Metadata } from "next";
import type { ReactNode } from "react";
import { InviteScreen } from "@/components/auth/invite-screen";

export const metadata: Metadata = { title: "Invitation" };

export default function Page(): ReactNode {
  return <InviteScreen />;
}
