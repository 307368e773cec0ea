import clsx from "clsx";
import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { CapabilityRow, Holder } from "@/server/contract/capabilities";
import { resourceHref } from "../registry/kinds";
import { AgentName, TONE_FILL, TONE_TEXT } from "../ui/badge";
import { formatScore, plural } from "../ui/format";
import { GapBadges, trustText } from "./capability-detail";
import { coverageTerm, formatShare } from "./coverage";
import { STANDING_TERMS } from "./terms";

function Cell({ holder, onOpen }: { holder: Holder; onOpen: () => void }): ReactNode {
  const { agent, trust, declared } = holder;
  const coverage = coverageTerm(holder);
  const standing = STANDING_TERMS[holder.standing];
  const claim = declared === null ? null : formatShare(declared);
  const label = [agent, standing?.word, trustText(holder), claim && `${claim} declared`, coverage.word]
    .filter(Boolean)
    .join(". ");
  return (
    <button
      type="button"
      title={label}
      aria-label={label}
      onClick={onOpen}
      className={clsx(
        "flex h-11 w-18 flex-col items-center justify-center rounded-md text-xs -outline-offset-2 hover:ring-1 hover:ring-line-strong [&_svg]:size-3",
        TONE_FILL[standing?.tone ?? "neutral"],
      )}
    >
      <span className="flex items-center gap-1 font-medium">
        {standing && <standing.icon className={TONE_TEXT[standing.tone]} />}
        {trust?.samples ? formatScore(trust.score) : trust ? "New" : "Holds"}
      </span>
      <span className={clsx("flex h-4 items-center gap-1", TONE_TEXT[coverage.tone])}>
        <coverage.icon />
        {coverage.figure || (claim && `(${claim})`)}
      </span>
    </button>
  );
}

function PackedHolders({ holders, onOpen }: { holders: Holder[]; onOpen: () => void }): ReactNode {
  return (
    <div className="flex flex-wrap gap-x-4 gap-y-1 px-3 py-1">
      {holders.map((holder) => (
        <div key={holder.agent} className="flex min-w-36 max-w-80 items-center gap-2 text-xs *:first:shrink-0">
          <Cell holder={holder} onOpen={onOpen} />
          <AgentName name={holder.agent} scripted={holder.scripted} />
        </div>
      ))}
    </div>
  );
}

/** `packed` gives up a column for each agent, which with many agents leaves most holders out of sight. */
type MatrixGridProps = { rows: CapabilityRow[]; packed: boolean; onOpen: (capability: string) => void };

export function MatrixGrid({ rows, packed, onOpen }: MatrixGridProps): ReactNode {
  // In the order that the rows first need them, so that a sparse matrix reads as a diagonal from the top left.
  const byAgent = new Map(rows.flatMap(({ holders }) => holders.map((holder) => [holder.agent, holder])));
  const agents = packed ? [] : [...byAgent.values()];
  return (
    <div className="isolate min-h-0 flex-1 overflow-auto max-md:hidden">
      <table aria-label="Agents against capabilities" className="w-full border-separate border-spacing-0 tabular-nums">
        <thead className="sticky top-0 z-20 bg-surface">
          <tr className="*:border-b">
            <th
              scope="col"
              className="sticky left-0 border-r bg-surface px-6 pb-2 text-left align-bottom font-medium text-faint text-xs"
            >
              Capability
            </th>
            {agents.map(({ agent, scripted }) => (
              <th key={agent} scope="col" className="w-20 px-1 py-2 align-bottom font-medium text-xs">
                {scripted && <ScrollText role="img" aria-label="Scripted" className="mx-auto mb-1 size-3 text-faint" />}
                <Link
                  href={resourceHref({ kind: "Agent", name: agent })}
                  title={agent}
                  className="wrap-anywhere line-clamp-3 w-18 hover:underline"
                >
                  {agent}
                </Link>
              </th>
            ))}
            {packed ? (
              <th scope="col" className="w-full px-3 py-2 text-left font-medium text-faint text-xs">
                Holders
              </th>
            ) : (
              <td className="w-full" />
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ name, holders, gaps }) => (
            <tr key={name} className="*:border-b hover:*:bg-sunken">
              <th scope="row" className="sticky left-0 z-10 border-r bg-surface text-left">
                <button
                  type="button"
                  onClick={() => onOpen(name)}
                  className="flex h-13 w-72 flex-col justify-center gap-0.5 px-6 text-left -outline-offset-2"
                >
                  <span className="flex w-full justify-between gap-2">
                    <span className="truncate font-medium">{name}</span>
                    <span className="shrink-0 font-normal text-faint text-xs">{plural(holders.length, "holder")}</span>
                  </span>
                  <span className="flex gap-1">
                    <GapBadges gaps={gaps} />
                  </span>
                </button>
              </th>
              {agents.map(({ agent }) => {
                const holder = holders.find((candidate) => candidate.agent === agent);
                return (
                  <td key={agent} className="px-1">
                    {holder && <Cell holder={holder} onOpen={() => onOpen(name)} />}
                  </td>
                );
              })}
              <td>{packed && <PackedHolders holders={holders} onOpen={() => onOpen(name)} />}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
