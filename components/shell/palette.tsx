import { Command } from "cmdk";
import { Search, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Link } from "@/components/ui/link";
import { messageOf } from "../data/errors";
import { Untrusted } from "../ui/text";
import { type Entry, useEntries } from "./palette-entries";

function keyOf({ href, label }: Entry): string {
  return href ?? label;
}

function Option({ entry, onClose }: { entry: Entry; onClose: () => void }): ReactNode {
  const { label, icon: Icon, href, act, aside } = entry;
  const link = useRef<HTMLAnchorElement>(null);
  function choose(): void {
    act?.();
    // By a link's click and not by the router, so that an editor with unsaved changes gets to ask first.
    link.current?.click();
    onClose();
  }
  return (
    <Command.Item
      value={keyOf(entry)}
      onSelect={choose}
      className="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2 data-[selected=true]:bg-hover max-md:h-11"
    >
      <Icon className="shrink-0 text-muted" />
      <span className="mr-auto truncate">
        <Untrusted text={label} />
      </span>
      {aside}
      {href && <Link ref={link} href={href} hidden onClick={(event) => event.stopPropagation()} />}
    </Command.Item>
  );
}

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState("");
  const { groups, searching, error } = useEntries(typed.trim());
  const keys = groups.flatMap(({ entries }) => entries.map(keyOf));
  const note = searching ? "Searching runs…" : error ? messageOf(error) : keys.length === 0 && "Nothing matches.";
  return (
    <Command
      label="Search or go to"
      loop
      shouldFilter={false}
      vimBindings={false}
      value={keys.includes(chosen) ? chosen : (keys[0] ?? "")}
      onValueChange={setChosen}
    >
      <div className="flex h-12 items-center gap-2.5 border-b pr-2 pl-3.5">
        <Search className="shrink-0 text-muted" />
        <Command.Input
          autoFocus
          value={typed}
          onValueChange={setTyped}
          maxLength={200}
          placeholder="Find a run, agent, tool or screen"
          className="h-full min-w-0 flex-1 bg-transparent outline-none placeholder:text-faint max-md:text-[16px]"
        />
        <button
          type="button"
          aria-label="Close"
          onClick={onClose}
          onKeyDown={(event) => event.key === "Enter" && event.stopPropagation()}
          className="rounded-md p-2 text-muted hover:bg-hover"
        >
          <X />
        </button>
      </div>
      <Command.List label="Results" className="max-h-[min(26rem,60dvh)] scroll-py-8 overflow-y-auto">
        {groups.map(({ title, entries }) => (
          <Command.Group
            key={title}
            heading={<span className="block px-2 py-1.5 font-medium text-faint text-xs">{title}</span>}
            value={title}
            className="p-1.5"
          >
            {entries.map((entry) => (
              <Option key={keyOf(entry)} entry={entry} onClose={onClose} />
            ))}
          </Command.Group>
        ))}
      </Command.List>
      <p role="status" className="px-3.5 py-3 text-muted empty:p-0">
        {note}
      </p>
    </Command>
  );
}
