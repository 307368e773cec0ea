import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { NO_AGENT } from "@/server/contract/steps";
import { AgentName } from "../ui/badge";

export function ToolName({ tool }: { tool?: string }): ReactNode {
  return (
    <span className="inline-flex min-w-0 max-w-full items-center gap-1.5">
      <Wrench className="size-3.5 text-faint" />
      <span className={tool ? "truncate font-mono" : "truncate"}>{tool ?? "Direct tool call"}</span>
    </span>
  );
}

/** Whoever a delegation names: an agent, or nobody when a saga calls a tool itself. */
export function WorkerName({ name, scripted }: { name: string; scripted: boolean }): ReactNode {
  return name === NO_AGENT ? <ToolName /> : <AgentName name={name} scripted={scripted} />;
}
