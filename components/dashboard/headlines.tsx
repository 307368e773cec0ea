import { CircleX, Coins, Hand, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Present, Tally } from "@/server/contract/dashboard";
import type { Tone } from "../ui/badge";
import { formatCompact, formatCost, formatNumber, formatPercent } from "../ui/format";
import { StatLink } from "../ui/stat";
import { Skeleton } from "../ui/states";
import { Duration } from "../ui/time";
import { runsHref } from "./periods";

type Headline = { href: string; value: string; tone: Tone; detail: ReactNode };

function needsYou({ mine, open, oldestAt }: Present["inbox"]): Headline {
  const detail = oldestAt ? (
    <>
      {open > mine && `${formatNumber(open)} open · `}Oldest <Duration from={oldestAt} to={null} />
    </>
  ) : (
    "The inbox is empty"
  );
  return { href: "/inbox", value: formatNumber(mine), tone: mine > 0 ? "warn" : "neutral", detail };
}

function running(runs: Present["runs"]): Headline {
  const others = (["queued", "waiting", "paused"] as const).filter((status) => runs[status] > 0);
  return {
    href: "/runs?status=running",
    value: formatNumber(runs.running),
    tone: runs.running > 0 ? "info" : "neutral",
    detail: others.map((status) => `${formatNumber(runs[status])} ${status}`).join(" · ") || "Nothing queued",
  };
}

function failed(total: Tally): Headline {
  const finished = total.succeeded + total.failed;
  return {
    href: runsHref(total, { status: "failed" }),
    value: formatNumber(total.failed),
    tone: total.failed > 0 ? "bad" : "neutral",
    detail:
      finished > 0
        ? `${formatPercent(total.failed / finished)} of ${formatNumber(finished)} finished`
        : "No run has finished",
  };
}

function cost(total: Tally): Headline {
  const detail = `${formatCompact(total.tokens)} tokens${total.estimated ? ", partly estimated" : ""}`;
  return { href: runsHref(total), value: formatCost(total), tone: "neutral", detail };
}

type TileProps = { label: string; when: string; icon: LucideIcon; headline?: Headline };

function Tile({ headline, ...about }: TileProps): ReactNode {
  if (!headline) return <Skeleton className="h-25 rounded-lg" />;
  const { detail, ...figure } = headline;
  return (
    <StatLink {...about} {...figure}>
      {detail}
    </StatLink>
  );
}

export function Headlines({ present, total, range }: { present?: Present; total?: Tally; range: string }): ReactNode {
  return (
    <section aria-label="At a glance" className="grid grid-cols-2 gap-3 lg:grid-cols-4">
      <Tile label="Needs you" when="now" icon={Hand} headline={present && needsYou(present.inbox)} />
      <Tile label="Running" when="now" icon={LoaderCircle} headline={present && running(present.runs)} />
      <Tile label="Failed" when={range} icon={CircleX} headline={total && failed(total)} />
      <Tile label="Cost" when={range} icon={Coins} headline={total && cost(total)} />
    </section>
  );
}
