import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { TONE_TEXT, type Tone } from "../ui/badge";

type SupervisorNoteProps = { icon: LucideIcon; tone?: Tone; title: ReactNode; aside?: ReactNode; children?: ReactNode };

/** The supervisor's voice in a transcript, set apart from the agent's. */
export function SupervisorNote({
  icon: Icon,
  tone = "neutral",
  title,
  aside,
  children,
}: SupervisorNoteProps): ReactNode {
  return (
    <div role="note" className="flex gap-2.5 rounded-lg border bg-sunken px-3 py-2">
      <Icon className={clsx("mt-0.5", TONE_TEXT[tone])} />
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        <div className="flex flex-wrap items-baseline justify-between gap-x-3">
          <span className="wrap-anywhere font-medium">{title}</span>
          {aside && <span className="text-muted text-xs tabular-nums">{aside}</span>}
        </div>
        {children}
      </div>
    </div>
  );
}
