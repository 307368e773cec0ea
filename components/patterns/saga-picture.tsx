import clsx from "clsx";
import { ArrowDown, ArrowUp, Hand, Hourglass, TriangleAlert, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { hasEnded } from "@/server/contract/runs";
import { Badge } from "../ui/badge";
import { plural } from "../ui/format";
import type { Term } from "../ui/status-vocabulary";
import { Picture, type PictureProps, useScene } from "./picture";
import { type Fate, type LedgerRow, ledgerOf } from "./saga-ledger";
import { StepCard } from "./step-card";

const COLUMNS = "grid gap-x-3 gap-y-1.5 md:grid-cols-[10rem_repeat(2,minmax(0,1fr))]";

const FATES: Partial<Record<Fate, Term>> = {
  to_undo: { word: "To be undone", icon: Hourglass, tone: "neutral" },
  undoing: { word: "Being undone", icon: Undo2, tone: "info" },
  undone: { word: "Undone", icon: Undo2, tone: "neutral" },
  undone_by_hand: { word: "Undone by hand", icon: Undo2, tone: "neutral" },
  stuck: { word: "Could not be undone", icon: Hand, tone: "warn" },
  left: { word: "Left standing", icon: TriangleAlert, tone: "warn" },
  final: { word: "Still stands", icon: TriangleAlert, tone: "warn" },
};

function isUndone({ fate }: LedgerRow): boolean {
  return fate === "undone" || fate === "undone_by_hand";
}

function accountOf(rows: LedgerRow[]): string {
  const names = (some: LedgerRow[]): string => some.map(({ spec }) => spec.name).join(", ") || "nothing";
  const standing = rows.filter((row) => row.fate !== "none" && !isUndone(row));
  return `Undone: ${names(rows.filter(isUndone).reverse())}. Still standing: ${names(standing)}.`;
}

function Row({ row, number, unwinding }: { row: LedgerRow; number: number; unwinding: boolean }): ReactNode {
  const { spec, action, compensation, fate } = row;
  const term = FATES[fate];
  return (
    <li className={COLUMNS}>
      <div className="flex min-w-0 flex-wrap content-start items-center justify-between gap-x-2 gap-y-1 md:flex-col md:flex-nowrap md:items-start md:justify-start md:pt-2.5">
        <h3 className="wrap-anywhere font-medium">
          <span className="mr-2 text-faint tabular-nums">{number}</span>
          <span className={clsx(isUndone(row) && "text-muted line-through")}>{spec.name}</span>
        </h3>
        {term && (
          <Badge tone={term.tone} icon={term.icon}>
            {term.word}
          </Badge>
        )}
      </div>
      <StepCard step={action} spec={spec.action} chars={160} />
      <div className="flex min-w-0 gap-2">
        <Undo2 role="img" aria-label="Undone with" className="mt-3 text-faint md:sr-only" />
        <div className="min-w-0 flex-1">
          {spec.compensation ? (
            <StepCard
              step={compensation}
              spec={spec.compensation}
              chars={160}
              status={compensation ? undefined : <Unused fate={fate} unwinding={unwinding} />}
            />
          ) : (
            <p className="py-2.5 text-faint md:px-3">This step has no way to be undone.</p>
          )}
        </div>
      </div>
    </li>
  );
}

function Unused({ fate, unwinding }: { fate: Fate; unwinding: boolean }): ReactNode {
  const ended = hasEnded(useScene().run.status);
  if (fate === "to_undo") return "To come";
  if (fate !== "none" && fate !== "done") return "Not sent";
  return ended || unwinding ? "Not needed" : "If needed";
}

export function SagaPicture({ request, steps }: PictureProps<"saga">): ReactNode {
  const { run, cancelling } = useScene();
  const stopped = cancelling || run.status === "failed" || run.status === "cancelled";
  const { rows, unwinding } = ledgerOf(request.steps, steps, stopped);
  const done = rows.filter(({ fate }) => fate === "done").length;
  const summary = unwinding
    ? `${hasEnded(run.status) ? "" : "Unwinding. "}${accountOf(rows)}`
    : `${done} of ${plural(rows.length, "step")} done.`;
  return (
    <Picture title="Saga" summary={summary}>
      <div aria-hidden className={clsx(COLUMNS, "-mb-1 text-faint text-xs max-md:hidden [&_svg]:size-3.5")}>
        <span className={clsx("col-start-2 flex items-center gap-1", !unwinding && "font-medium text-ink")}>
          <ArrowDown /> Forward
        </span>
        <span className={clsx("flex items-center gap-1", unwinding && "font-medium text-ink")}>
          <ArrowUp /> Undoing, last step first
        </span>
      </div>
      <ol aria-label="Steps" className="flex flex-col gap-4 md:gap-2">
        {rows.map((row, index) => (
          <Row key={row.spec.name} row={row} number={index + 1} unwinding={unwinding} />
        ))}
      </ol>
    </Picture>
  );
}
