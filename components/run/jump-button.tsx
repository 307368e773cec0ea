import { ArrowDown } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { Button } from "../ui/button";
import { selectDelegation } from "./delegation-link";

/** The page never scrolls by itself, which would move what is being read. This goes to the open item, or else the end. */
export function JumpButton({ openItem }: { openItem: Escalation | undefined }): ReactNode {
  const [sought, setSought] = useState<string | null>(null);

  // The item may belong to a delegation whose transcript has yet to load.
  useEffect(() => {
    if (!sought) return;
    function look(): void {
      const target = document.querySelector(`[data-open-item="${sought}"]:has(button, p)`);
      if (!target) return;
      target.scrollIntoView({ block: "center" });
      setSought(null);
    }
    const observer = new MutationObserver(look);
    observer.observe(document.body, { childList: true, subtree: true });
    look();
    return () => observer.disconnect();
  }, [sought]);

  function jump(): void {
    if (openItem?.delegationId) selectDelegation(openItem.delegationId);
    if (openItem) setSought(openItem.id);
    else document.querySelector("[data-run-end]")?.scrollIntoView({ block: "center" });
  }
  return (
    <Button variant={openItem ? "primary" : "ghost"} icon={ArrowDown} className="max-sm:px-2" onClick={jump}>
      <span className="max-sm:sr-only">{openItem ? "Go to the decision" : "Go to the end"}</span>
    </Button>
  );
}
