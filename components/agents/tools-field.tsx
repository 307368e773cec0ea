"use client";

import type { ReactNode } from "react";
import { asList, asText } from "../registry/draft";
import { useField } from "../registry/draft-context";
import { useResources } from "../registry/queries";
import { ErrorNotice, Notice, Skeleton } from "../ui/states";
import { Status } from "../ui/status";

export function ToolsField(): ReactNode {
  const { value, set, error } = useField("tools");
  const tools = useResources("Tool");
  if (!tools.data) return tools.error ? <ErrorNotice error={tools.error} /> : <Skeleton className="h-9" />;
  const chosen = asList(value).map(asText);
  const known = new Map(tools.data.map((tool) => [tool.name, tool]));
  const names = [...new Set([...known.keys(), ...chosen])];
  if (names.length === 0)
    return <Notice>There are no tools yet. Save the agent, make one under Tools, then add it here.</Notice>;
  return (
    <>
      <div className="max-h-80 divide-y overflow-y-auto rounded-lg border">
        {names.map((name) => {
          const tool = known.get(name);
          return (
            <label key={name} className="flex h-9 cursor-pointer items-center gap-3 px-3 hover:bg-hover/60">
              <input
                type="checkbox"
                className="size-4 shrink-0 accent-ink"
                checked={chosen.includes(name)}
                onChange={({ target }) => set(target.checked ? [...chosen, name] : chosen.filter((it) => it !== name))}
              />
              <span className="truncate font-medium">{name}</span>
              <span className="flex-1 truncate text-faint">{tool ? tool.description : "No such tool"}</span>
              {tool && <Status of="effect" value={tool.effect} plain />}
            </label>
          );
        })}
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
    </>
  );
}
