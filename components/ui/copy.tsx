"use client";

import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { IconButton } from "./button";
import { shortId } from "./format";

async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch {
    // Browsers withhold the clipboard from pages served over plain HTTP.
    window.prompt("Copy this:", text);
  }
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }): ReactNode {
  return <IconButton icon={Copy} label={label} onClick={() => copy(text)} />;
}

export function CopyId({ id }: { id: string }): ReactNode {
  return (
    <button
      type="button"
      title={`Copy ${id}`}
      onClick={() => copy(id)}
      className="relative inline-flex items-center gap-1.5 rounded font-mono text-muted text-xs hover:text-ink"
    >
      <span className="sr-only">Copy id </span>
      {shortId(id)}
      <Copy className="size-3 text-faint" />
    </button>
  );
}
