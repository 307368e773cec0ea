import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, Lock, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../data/errors";
import { TONE_FILL, TONE_TEXT, type Tone } from "./badge";
import { Button } from "./button";

type EmptyStateProps = { icon: LucideIcon; title: string; children?: ReactNode; actions?: ReactNode };

export function EmptyState({ icon: Icon, title, children, actions }: EmptyStateProps): ReactNode {
  return (
    <div className="mx-auto flex max-w-md flex-col items-center px-4 py-16 text-center">
      <span className="mb-4 flex size-10 items-center justify-center rounded-lg border bg-sunken text-muted">
        <Icon className="size-5" />
      </span>
      <h2 className="font-semibold text-base">{title}</h2>
      {children && <p className="wrap-anywhere mt-1 text-balance text-muted">{children}</p>}
      {actions && <div className="mt-5 flex flex-wrap justify-center gap-2">{actions}</div>}
    </div>
  );
}

export function ErrorState({ error, onRetry }: { error: unknown; onRetry: () => void }): ReactNode {
  return (
    <div role="alert">
      <EmptyState
        icon={TriangleAlert}
        title="This could not be loaded"
        actions={<Button onClick={() => onRetry()}>Try again</Button>}
      >
        {messageOf(error)}
      </EmptyState>
    </div>
  );
}

export function Skeleton({ className }: { className?: string }): ReactNode {
  return <div className={clsx("rounded bg-hover motion-safe:animate-pulse", className)} />;
}

const SKELETON_WIDTHS = ["w-2/5", "w-1/4", "w-1/2", "w-1/3", "w-3/5", "w-1/5"];

export function SkeletonRows(): ReactNode {
  return (
    <div role="status" aria-label="Loading">
      {SKELETON_WIDTHS.map((width) => (
        <div key={width} className="flex h-10 items-center gap-6 border-b px-4 md:px-6">
          <Skeleton className="h-3 w-20" />
          <Skeleton className={clsx("h-3", width)} />
        </div>
      ))}
    </div>
  );
}

const NOTICE_ICONS = { neutral: Info, info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

type NoticeProps = { tone?: Tone; title?: ReactNode; children?: ReactNode };

export function Notice({ tone = "neutral", title, children }: NoticeProps): ReactNode {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : undefined}
      className={clsx("flex gap-2.5 rounded-lg px-3 py-2.5", TONE_FILL[tone])}
    >
      <Icon className={clsx("mt-0.5", TONE_TEXT[tone])} />
      <div className="wrap-anywhere min-w-0 flex-1">
        {title && <p className={clsx("font-medium", tone !== "neutral" && TONE_TEXT[tone])}>{title}</p>}
        {children}
      </div>
    </div>
  );
}

export function ErrorNotice({ error }: { error: unknown }): ReactNode {
  return error ? <Notice tone="bad">{messageOf(error)}</Notice> : null;
}

/** Stands where a control would be, had the role allowed it. */
export function NotAllowed({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="flex items-center gap-1.5 text-faint text-xs">
      <Lock className="size-3.5" />
      {children}
    </p>
  );
}
