"use client";

import clsx from "clsx";
import { Info, type LucideIcon } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { TONE_TEXT, type Tone } from "./badge";
import { Link } from "./link";

/** Opens on a tap too, which a tooltip would not. */
function Definition({ of, children }: { of: string; children: ReactNode }): ReactNode {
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

const TILE = "flex min-w-0 break-inside-avoid flex-col gap-1 rounded-lg border px-4 py-3 tabular-nums";

/** `children` is the small print under the figure. */
type Figure = { label: string; value: ReactNode; children?: ReactNode };

function Face({ icon, label, aside, value, children }: Figure & { icon?: ReactNode; aside: ReactNode }): ReactNode {
  return (
    <>
      <div className="flex items-center gap-1.5 font-medium">
        {icon}
        <span className="flex-1">{label}</span>
        {aside}
      </div>
      <div className="wrap-anywhere font-semibold text-2xl tracking-tight">{value}</div>
      {children && <div className="text-muted text-xs">{children}</div>}
    </>
  );
}

export function Stat({ definition, ...figure }: Figure & { definition?: ReactNode }): ReactNode {
  return (
    <figure aria-label={figure.label} className={TILE}>
      <Face {...figure} aside={definition && <Definition of={figure.label}>{definition}</Definition>} />
    </figure>
  );
}

type StatLinkProps = Figure & { href: string; icon: LucideIcon; tone: Tone; when: string };

/** A figure that opens what it counts. */
export function StatLink({ href, icon: Icon, tone, when, ...figure }: StatLinkProps): ReactNode {
  return (
    <Link
      href={href}
      className={clsx(
        TILE,
        tone === "warn" ? "border-warn/30 bg-warn-soft hover:border-warn/60" : "hover:border-line-strong",
      )}
    >
      <Face
        {...figure}
        icon={<Icon className={clsx("size-3.5", TONE_TEXT[tone])} />}
        aside={<span className="font-normal text-faint text-xs">{when}</span>}
      />
    </Link>
  );
}
