import type { ReactNode } from "react";
import type { McpHint } from "@/server/contract/mcp";

const WORDS: Record<McpHint, string> = {
  read_only: "only reads",
  idempotent: "safe to repeat",
  destructive: "may destroy data",
  open_world: "reaches outside systems",
};

export function McpHints({ hints }: { hints: McpHint[] }): ReactNode {
  if (hints.length === 0) return null;
  return <span className="text-faint text-xs">The server says: {hints.map((hint) => WORDS[hint]).join(", ")}</span>;
}
