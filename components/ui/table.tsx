import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "./link";

/** Columns have fixed widths, set on each `Th`, so that a live update never shifts them. */
export function Table({ label, head, children }: { label: string; head: ReactNode; children: ReactNode }): ReactNode {
  return (
    <table aria-label={label} className="w-full table-fixed border-collapse tabular-nums">
      <thead>
        <tr className="border-b">{head}</tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

const CELL = "truncate px-3 first:pl-4 last:pr-4 md:first:pl-6 md:last:pr-6";

export function Th({ className, ...props }: ComponentProps<"th">): ReactNode {
  return (
    <th scope="col" {...props} className={clsx(CELL, "h-8 text-left font-medium text-faint text-xs", className)} />
  );
}

export function Tr({ selected, className, ...props }: ComponentProps<"tr"> & { selected?: boolean }): ReactNode {
  return (
    <tr
      {...props}
      className={clsx("relative border-b", selected ? "bg-hover" : "has-[a]:hover:bg-hover/60", className)}
    />
  );
}

export function Td({ className, ...props }: ComponentProps<"td">): ReactNode {
  return <td {...props} className={clsx(CELL, "h-10", className)} />;
}

/** Makes its whole row a link. Other controls in the row need `relative` to stay above it. */
export function RowLink({ className, ...props }: ComponentProps<typeof Link>): ReactNode {
  return (
    <Link
      {...props}
      className={clsx(
        "font-medium outline-none after:absolute after:inset-0 after:-outline-offset-2 after:outline-info focus-visible:after:outline-2 focus-visible:after:outline-solid",
        className,
      )}
    />
  );
}
