import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ToolPage } from "@/components/tools/tool-page";

export const metadata: Metadata = { title: "Tool" };

export default function Page(): ReactNode {
  return <ToolPage />;
}
