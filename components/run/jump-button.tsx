import { ArrowDown } from "lucide-react";
import type { ReactNode } from "react";
import type { RunStatus } from "@/server/contract/runs";
import { Button } from "../ui/button";

/** The page never scrolls by itself, which would move what is being read. This goes to the open item, or else the end. */
export function JumpButton({ status }: { status: RunStatus }): ReactNode {
  function jump(): void {
    const target = document.querySelector("[data-open-item]") ?? document.querySelector("[data-run-end]");
    target?.scrollIntoView({ block: "center" });
  }
  return (
    <Button variant={status === "waiting" ? "primary" : "ghost"} icon={ArrowDown} onClick={jump}>
      <span className="max-sm:sr-only">{status === "waiting" ? "Go to the decision" : "Go to the end"}</span>
    </Button>
  );
}
