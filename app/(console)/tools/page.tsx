import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ToolList } from "@/components/tools/tool-list";

export const metadata: Metadata = { title: "Tools" };

export default function Page(): ReactNode {
  return <ToolList />;
}
