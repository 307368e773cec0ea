import { useQuery } from "@tanstack/react-query";
import { Activity, type LucideIcon, PlugZap, Plus, TextSearch } from "lucide-react";
import { useTheme } from "next-themes";
import type { ReactNode } from "react";
import { can, type Permission } from "@/server/contract/access";
import type { Resource } from "@/server/contract/resources";
import { excerpt } from "@/server/contract/values";
import { useUser } from "../data/session";
import { trpc } from "../data/trpc";
import { KINDS, resourceHref } from "../registry/kinds";
import { useResources, useSettled } from "../registry/queries";
import { ScriptedBadge } from "../ui/badge";
import { Status } from "../ui/status";
import { PLACE_GROUPS } from "./places";
import { THEMES } from "./themes";

/** Each either leads somewhere or does something. */
export type Entry = {
  label: string;
  icon: LucideIcon;
  href?: string;
  act?: () => void;
  /** Other words that find it. */
  also?: string;
  aside?: ReactNode;
  needs?: Permission;
};
export type EntryGroup = { title: string; entries: Entry[] };

const SHOWN_OF_A_KIND = 6;

const ACTIONS: Entry[] = [
  { label: "New run", also: "launch start", icon: Plus, href: "/launch", needs: "operate" },
  { label: "Connect an agent", also: "new add", icon: PlugZap, href: "/agents/connect", needs: "configure" },
  { label: "New tool", also: "add", icon: Plus, href: "/tools?new=1", needs: "configure" },
  { label: "New policy", also: "add write", icon: Plus, href: "/policies?new=1", needs: "configure" },
];

/** Those that hold every word typed. A name that begins with the text comes first. */
function matching(entries: Entry[], text: string): Entry[] {
  const wanted = text.toLowerCase();
  const leads = ({ label }: Entry): number => Number(label.toLowerCase().startsWith(wanted));
  return entries
    .filter(({ label, also = "" }) =>
      wanted.split(/\s+/).every((word) => `${label} ${also}`.toLowerCase().includes(word)),
    )
    .sort((a, b) => leads(b) - leads(a));
}

function resourceEntry(resource: Resource): Entry {
  const { kind, name } = resource;
  const aside = kind === "Agent" && resource.scripted && <ScriptedBadge />;
  return { label: name, icon: KINDS[kind].icon, href: resourceHref(resource), aside };
}

function useNamed(kind: "Agent" | "Tool" | "Policy", text: string): EntryGroup {
  const { title, href } = KINDS[kind];
  const stored: Resource[] = useResources(kind).data ?? [];
  const found = text ? matching(stored.map(resourceEntry), text) : [];
  if (found.length <= SHOWN_OF_A_KIND) return { title, entries: found };
  const label = `All ${title.toLowerCase()} that match`;
  const rest = { label, icon: TextSearch, href: `${href}?${new URLSearchParams({ q: text })}` };
  return { title, entries: [...found.slice(0, SHOWN_OF_A_KIND), rest] };
}

function useRuns(text: string): EntryGroup & { searching: boolean; error: unknown } {
  const search = useSettled(text);
  const { data, error } = useQuery(
    trpc.runs.list.queryOptions({ search, limit: SHOWN_OF_A_KIND }, { enabled: search !== "", gcTime: 0 }),
  );
  // What an earlier text found is not offered: Enter could open it.
  const page = search === text ? data : undefined;
  const entries: Entry[] = (page?.items ?? []).map(({ id, task, status }) => ({
    label: excerpt(task, 200),
    icon: Activity,
    href: `/runs/${id}`,
    aside: <Status of="run" value={status} plain />,
  }));
  if (page?.nextCursor)
    entries.push({ label: "All runs that match", icon: TextSearch, href: `/runs?${new URLSearchParams({ search })}` });
  return { title: "Runs", entries, searching: text !== "" && !page && !error, error };
}

/** Runs come last, since they arrive last and must not move what is already on offer. */
export function useEntries(text: string): { groups: EntryGroup[]; searching: boolean; error: unknown } {
  const { role } = useUser();
  const { setTheme } = useTheme();
  const offered = (entries: Entry[]): Entry[] =>
    matching(entries, text).filter(({ needs = "read" }) => can(role, needs));
  const themes = THEMES.map(({ value, label, icon }) => ({
    label: `${label} theme`,
    icon,
    act: () => setTheme(value),
  }));
  const { searching, error, ...runs } = useRuns(text);
  const groups = [
    { title: "Go to", entries: offered(PLACE_GROUPS.flatMap(({ places }) => places)) },
    { title: "Actions", entries: offered([...ACTIONS, ...themes]) },
    useNamed("Agent", text),
    useNamed("Tool", text),
    useNamed("Policy", text),
    runs,
  ];
  return { groups: groups.filter(({ entries }) => entries.length > 0), searching, error };
}
