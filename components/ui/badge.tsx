import clsx from "clsx";
import { type LucideIcon, Scissors, ScrollText } from "lucide-react";
import type { ReactNode } from "react";

export type Tone = "neutral" | "info" | "good" | "warn" | "bad";

export const TONE_TEXT: Record<Tone, string> = {
  neutral: "text-muted",
  info: "text-info",
  good: "text-good",
  warn: "text-warn",
  bad: "text-bad",
};

export const TONE_FILL: Record<Tone, string> = {
  neutral: "bg-hover",
  info: "bg-info-soft",
  good: "bg-good-soft",
  warn: "bg-warn-soft",
  bad: "bg-bad-soft",
};

type BadgeProps = { tone?: Tone; icon?: LucideIcon; title?: string; className?: string; children: ReactNode };

export function Badge({ tone = "neutral", icon: Icon, title, className, children }: BadgeProps): ReactNode {
  return (
    <span
      title={title}
      className={clsx(
        "inline-flex h-5 max-w-full shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.5 font-medium font-sans text-xs [&_svg]:size-3",
        TONE_TEXT[tone],
        TONE_FILL[tone],
        className,
      )}
    >
      {Icon && <Icon />}
      {children}
    </span>
  );
}

export function ScriptedBadge(): ReactNode {
  return (
    <Badge icon={ScrollText} title="This agent replays a script. No model is asked.">
      Scripted
    </Badge>
  );
}

export function PartialBadge(): ReactNode {
  return (
    <Badge tone="warn" icon={Scissors} title="An answer was cut short, or was wrapped up at a limit.">
      Partial
    </Badge>
  );
}

export function AgentName({ name, scripted }: { name: string; scripted: boolean }): ReactNode {
  return (
    <span className="inline-flex min-w-0 max-w-full items-center gap-1.5">
      <span className="truncate">{name}</span>
      {scripted && <ScriptedBadge />}
    </span>
  );
}
