import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button";
import { REASON_WORDS } from "../ui/reasons";
import { Untrusted } from "../ui/text";
import { PATTERN_WORDS, STATUS_WORDS } from "./filter-fields";
import { changeFilter, FILTER_NAMES, type FilterName, type UrlFilter } from "./run-filter";

type Chip = { name: FilterName; title: string; words: string };

function momentWords(moment: string, timeZone = "UTC"): string {
  if (moment.includes("T")) return new Date(moment).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const day = new Date(moment).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" });
  return timeZone === Intl.DateTimeFormat().resolvedOptions().timeZone ? day : `${day}, ${timeZone}`;
}

export function chipsOf(filter: UrlFilter): Chip[] {
  const { status, agent, capability, pattern, label, intervention, failure, from, to, timeZone } = filter;
  const every: [FilterName, string, string | undefined][] = [
    ["status", "Status", status && STATUS_WORDS[status]],
    ["agent", "Agent", agent],
    ["capability", "Capability", capability],
    ["pattern", "Pattern", pattern && PATTERN_WORDS[pattern]],
    ["label", "Label", label],
    ["intervention", "Intervention", intervention && REASON_WORDS[intervention]],
    ["failure", "Failure", failure && REASON_WORDS[failure]],
    ["from", "From", from && momentWords(from, timeZone)],
    ["to", "To", to && momentWords(to, timeZone)],
  ];
  return every.flatMap(([name, title, words]) => (filter[name] ? { name, title, words: words ?? filter[name] } : []));
}

export function FilterChips({ chips }: { chips: Chip[] }): ReactNode {
  if (chips.length === 0) return null;
  const clear = (): void => changeFilter(Object.fromEntries(FILTER_NAMES.map((name) => [name, null])));
  return (
    <ul aria-label="Filters in force" className="flex w-full items-center gap-1.5 max-md:overflow-x-auto md:flex-wrap">
      {chips.map(({ name, title, words }) => (
        <li key={name} className="relative shrink-0">
          <Button
            size="sm"
            icon={X}
            className="max-w-72 flex-row-reverse"
            onClick={() => changeFilter({ [name]: null })}
          >
            <span className="truncate">
              <span className="sr-only">Remove </span>
              <span className="font-normal text-muted">{title}</span> <Untrusted text={words} />
            </span>
          </Button>
        </li>
      ))}
      <li>
        <Button size="sm" variant="ghost" onClick={clear}>
          Clear all
        </Button>
      </li>
    </ul>
  );
}
