import type { Metadata } from "next";
import type { ReactNode } from "react";
import { McpAddPage } from "@/components/tools/mcp-add-page";

export const metadata: Metadata = { title: "Add an MCP server" };

export default function Page(): ReactNode {
  return <McpAddPage />;
}
