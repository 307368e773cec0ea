import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { Delegation } from "@/server/contract/runs";
import { AgentName } from "../ui/badge";

type AgentHeadingProps = { delegation: Delegation; icon: LucideIcon; children: ReactNode };

export function AgentHeading({ delegation, icon: Icon, children }: AgentHeadingProps): ReactNode {
  return (
    <div className="flex min-h-7 flex-wrap items-center gap-2">
      <span className="flex size-6 shrink-0 items-center justify-center rounded-md border bg-sunken text-muted">
        <Icon className="size-3.5" />
      </span>
      <h2 className="flex min-w-0 font-semibold">
        <Link href={`/agents/${delegation.agent}`} className="flex min-w-0 hover:underline">
          <AgentName name={delegation.agent} scripted={delegation.scripted} />
        </Link>
      </h2>
      {children}
    </div>
  );
}
