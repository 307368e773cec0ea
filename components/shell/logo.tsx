import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 font-semibold text-base tracking-tight">
      <svg viewBox="0 0 24 24" aria-hidden="true" className="size-5.5">
        <rect width="24" height="24" rx="6" className="fill-ink" />
        <path d="M6 7.5h7M9 12h9M6 16.5h5" strokeWidth="2.2" strokeLinecap="round" className="stroke-surface" />
        <circle cx="16.5" cy="16.5" r="1.8" className="fill-surface" />
      </svg>
      Watchbill
    </span>
  );
}
