import type { Metadata } from "next";
import type { ReactNode } from "react";
import { NotifierPage } from "@/components/notifications/notifier-page";

export const metadata: Metadata = { title: "Notifier" };

export default function Page(): ReactNode {
  return <NotifierPage />;
}
