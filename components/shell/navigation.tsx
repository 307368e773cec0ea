"use client";

import { useQuery } from "@tanstack/react-query";
import { Activity, Bell, Bot, Gauge, Inbox, Settings, ShieldCheck, Wrench } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { trpc } from "../data/trpc";

const PLACES = [
  { href: "/runs", label: "Runs", icon: Activity },
  { href: "/inbox", label: "Inbox", icon: Inbox },
  { href: "/agents", label: "Agents", icon: Bot },
  { href: "/tools", label: "Tools", icon: Wrench },
  { href: "/policies", label: "Policies", icon: ShieldCheck },
  { href: "/thresholds", label: "Thresholds", icon: Gauge },
  { href: "/notifications", label: "Notifications", icon: Bell },
  { href: "/settings", label: "Settings", icon: Settings },
];

function InboxCount(): ReactNode {
  const open = useQuery(trpc.escalations.count.queryOptions()).data?.open;
  if (!open) return null;
  return (
    <span className="rounded-full bg-warn px-1.5 font-semibold text-[11px] text-surface tabular-nums leading-4.5 max-md:absolute max-md:top-1 max-md:left-1/2 max-md:ml-1 md:ml-auto">
      {open > 999 ? "999+" : open}
      <span className="sr-only"> open</span>
    </span>
  );
}

/** A column on a desk, a bar under the thumb on a phone. */
export function Navigation(): ReactNode {
  const pathname = usePathname();
  return (
    <nav
      aria-label="Main"
      className="flex max-md:order-last max-md:border-t md:col-start-1 md:flex-col md:gap-0.5 md:px-3"
    >
      {PLACES.map(({ href, label, icon: Icon }) => (
        <Link
          key={href}
          href={href}
          aria-current={(pathname === "/launch" ? "/runs" : pathname).startsWith(href) ? "page" : undefined}
          className="relative flex items-center rounded-md font-medium text-muted hover:text-ink aria-[current]:text-ink max-md:h-13 max-md:flex-auto max-md:flex-col max-md:justify-center max-md:text-[11px] max-md:aria-[current]:bg-line/70 md:h-8 md:gap-2.5 md:px-2 md:aria-[current]:bg-line/80 md:hover:bg-line/50"
        >
          <Icon />
          {label}
          {href === "/inbox" && <InboxCount />}
        </Link>
      ))}
    </nav>
  );
}
