import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect, useRef } from "react";
import { RUN_STATUSES, type RunStatus } from "@/server/contract/runs";
import { useAgents } from "../data/agents";
import { setUrlState } from "../data/url-state";
import { Input, Select } from "../ui/field";
import { Toolbar } from "../ui/page";
import { VOCABULARY } from "../ui/status-vocabulary";

export type RunFilter = { status?: RunStatus; agent?: string; search?: string; cursor?: string };

const TYPING_PAUSE_MS = 250;

export function useRunFilter(): RunFilter {
  const params = useSearchParams();
  return {
    status: RUN_STATUSES.find((status) => status === params.get("status")),
    agent: params.get("agent") || undefined,
    search: params.get("search") || undefined,
    cursor: params.get("cursor") || undefined,
  };
}

export function RunFilters({ filter }: { filter: RunFilter }): ReactNode {
  const agents = new Set([
    ...(useAgents().data ?? []).map(({ name }) => name),
    ...(filter.agent ? [filter.agent] : []),
  ]);
  const box = useRef<HTMLInputElement>(null);
  const pause = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(pause.current), []);
  useEffect(() => {
    if (box.current && box.current !== document.activeElement) box.current.value = filter.search ?? "";
  }, [filter.search]);

  function search(text: string): void {
    clearTimeout(pause.current);
    pause.current = setTimeout(() => setUrlState({ search: text.trim(), cursor: null }), TYPING_PAUSE_MS);
  }

  return (
    <Toolbar>
      <div className="w-full md:w-64">
        <Input
          ref={box}
          type="search"
          aria-label="Search tasks"
          placeholder="Search tasks"
          maxLength={200}
          onChange={(event) => search(event.target.value)}
        />
      </div>
      <Select
        aria-label="Status"
        className="max-md:flex-1 md:w-36"
        value={filter.status ?? ""}
        onChange={(event) => setUrlState({ status: event.target.value, cursor: null })}
      >
        <option value="">Any status</option>
        {RUN_STATUSES.map((status) => (
          <option key={status} value={status}>
            {VOCABULARY.run[status].word}
          </option>
        ))}
      </Select>
      <Select
        aria-label="Agent"
        className="max-md:flex-1 md:w-48"
        value={filter.agent ?? ""}
        onChange={(event) => setUrlState({ agent: event.target.value, cursor: null })}
      >
        <option value="">Any agent</option>
        {[...agents].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
    </Toolbar>
  );
}
