import { ChevronLeft, ChevronRight, ChevronsLeft, ChevronsRight } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "./button";
import { formatNumber } from "./format";

type PagerProps = { label: string; page: number; size: number; total: number; onChange: (page: number) => void };

/** Pages count from 0. Nothing shows while one page holds everything. */
export function Pager({ label, page, size, total, onChange }: PagerProps): ReactNode {
  const last = Math.ceil(total / size) - 1;
  if (last < 1) return null;
  return (
    <nav aria-label={label} className="flex items-center justify-end">
      <span className="mr-2 text-muted text-xs tabular-nums">
        {formatNumber(page * size + 1)}–{formatNumber(Math.min(total, (page + 1) * size))} of {formatNumber(total)}
      </span>
      <IconButton icon={ChevronsLeft} label="First page" disabled={page === 0} onClick={() => onChange(0)} />
      <IconButton icon={ChevronLeft} label="Previous page" disabled={page === 0} onClick={() => onChange(page - 1)} />
      <IconButton icon={ChevronRight} label="Next page" disabled={page >= last} onClick={() => onChange(page + 1)} />
      <IconButton icon={ChevronsRight} label="Last page" disabled={page >= last} onClick={() => onChange(last)} />
    </nav>
  );
}
