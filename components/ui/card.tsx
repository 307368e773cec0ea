import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

export function Card({ className, ...props }: ComponentProps<"div">): ReactNode {
  return <div {...props} className={clsx("min-w-0 rounded-lg border bg-surface", className)} />;
}

type SectionProps = { title: string; description?: ReactNode; actions?: ReactNode; children: ReactNode };

export function Section({ title, description, actions, children }: SectionProps): ReactNode {
  return (
    <section className="flex min-w-0 flex-col gap-3">
      <div className="flex break-inside-avoid break-after-avoid items-center justify-between gap-3">
        <div className="min-w-0">
          <h2 className="font-semibold">{title}</h2>
          {description && <p className="text-muted">{description}</p>}
        </div>
        {actions && <div className="flex shrink-0 items-center gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** With `prose`, a narrow screen puts each label above its text. */
export function Facts({ prose, children }: { prose?: boolean; children: ReactNode }): ReactNode {
  return (
    <dl
      className={clsx(
        "grid grid-cols-[6rem_minmax(0,1fr)] items-baseline gap-x-3 gap-y-2",
        prose && "max-sm:grid-cols-1 max-sm:gap-y-1",
      )}
    >
      {children}
    </dl>
  );
}

export function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="text-faint">{label}</dt>
      <dd className="wrap-anywhere min-w-0 tabular-nums">{children}</dd>
    </>
  );
}
