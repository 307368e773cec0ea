"use client";

import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

/** Its content is rendered only while open, so it may be large. */
export function Disclosure({ summary, children }: { summary: ReactNode; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)} className="min-w-0">
      <summary className="flex min-h-6 list-none items-center gap-1 rounded text-muted hover:text-ink">
        <ChevronRight className={open ? "size-3.5 rotate-90" : "size-3.5"} />
        {summary}
      </summary>
      {open && <div className="pt-2">{children}</div>}
    </details>
  );
}
