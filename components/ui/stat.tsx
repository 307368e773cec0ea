"use client";

import { Info } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";

/** Opens on a tap too, which a tooltip would not. */
export function Definition({ of, children }: { of: string; children: ReactNode }): ReactNode {
  return (
    <Popover.Root>
      <Popover.Trigger
        aria-label={`About: ${of}`}
        className="relative -m-1.5 rounded p-1.5 text-faint hover:text-ink print:hidden"
      >
        <Info className="size-3.5" />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={of}
          sideOffset={4}
          collisionPadding={8}
          className="z-50 max-w-72 rounded-lg border bg-raised p-3 shadow-pop"
        >
          {children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

/** Stands for a figure that does not exist, which is not the same as 0. */
export function NoFigure({ why }: { why: string }): ReactNode {
  return (
    <span role="img" aria-label={why} title={why} className="relative text-faint">
      —
    </span>
  );
}

type StatProps = { label: string; value: ReactNode; definition?: ReactNode; children?: ReactNode };

/** One headline figure. `children` is the small print under it. */
export function Stat({ label, value, definition, children }: StatProps): ReactNode {
  return (
    <figure
      aria-label={label}
      className="flex min-w-0 break-inside-avoid flex-col gap-1 rounded-lg border p-3 tabular-nums"
    >
      <div className="flex items-center justify-between gap-2 text-muted">
        {label}
        {definition && <Definition of={label}>{definition}</Definition>}
      </div>
      <div className="wrap-anywhere font-semibold text-2xl tracking-tight">{value}</div>
      {children && <div className="text-faint text-xs">{children}</div>}
    </figure>
  );
}
