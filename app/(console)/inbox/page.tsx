import type { Metadata } from "next";
import type { ReactNode } from "react";
import { InboxScreen } from "@/components/inbox/inbox-screen";

export const metadata: Metadata = { title: "Inbox" };

export default function Page(): ReactNode {
  return <InboxScreen />;
}
