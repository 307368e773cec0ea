import { type ReactNode, useEffect, useRef } from "react";
import { SESSION_PATTERN } from "@/server/contract/gate";
import { RUN_STATUSES } from "@/server/contract/runs";
import { useAgents } from "../data/agents";
import { PATTERNS, patternLabel } from "../launch/patterns";
import { Field, Input, Select } from "../ui/field";
import { REASON_WORDS } from "../ui/reasons";
import { VOCABULARY } from "../ui/status-vocabulary";
import { changeFilter, type FilterName, type UrlFilter } from "./run-filter";

const TYPING_PAUSE_MS = 250;

export const STATUS_WORDS: Record<string, string> = {
  ...Object.fromEntries(RUN_STATUSES.map((status) => [status, VOCABULARY.run[status].word])),
  unfinished: "Unfinished",
};
export const PATTERN_WORDS = Object.fromEntries(
  [...Object.keys(PATTERNS), SESSION_PATTERN].map((it) => [it, patternLabel(it)]),
);

type ControlProps = { filter: UrlFilter; name: FilterName; "aria-label"?: string; className?: string };

/** A value from the URL is offered even if it has been deleted since: its runs are still in the record. */
export function Choice({ filter, name, words, ...props }: ControlProps & { words: Record<string, string> }): ReactNode {
  const value = filter[name] ?? "";
  const options = value && !Object.hasOwn(words, value) ? { ...words, [value]: value } : words;
  return (
    <Select {...props} value={value} onChange={({ target }) => changeFilter({ [name]: target.value })}>
      <option value="">{props["aria-label"] ? `Any ${name}` : "Any"}</option>
      {Object.entries(options).map(([option, word]) => (
        <option key={option} value={option}>
          {word}
        </option>
      ))}
    </Select>
  );
}

type TypedProps = ControlProps & { type?: "search" | "date"; placeholder?: string; maxLength?: number; max?: string };

export function Typed({ filter, name, ...props }: TypedProps): ReactNode {
  const value = filter[name] ?? "";
  const box = useRef<HTMLInputElement>(null);
  const pause = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(pause.current), []);
  useEffect(() => {
    if (box.current && box.current !== document.activeElement) box.current.value = value;
  }, [value]);

  function apply(text: string): void {
    clearTimeout(pause.current);
    pause.current = undefined;
    changeFilter({ [name]: text.trim() });
  }

  return (
    <Input
      {...props}
      ref={box}
      onChange={({ target }) => {
        clearTimeout(pause.current);
        pause.current = setTimeout(() => apply(target.value), TYPING_PAUSE_MS);
      }}
      onBlur={({ target }) => pause.current && apply(target.value)}
    />
  );
}

export function asWords(names: string[]): Record<string, string> {
  return Object.fromEntries(names.toSorted().map((name) => [name, name]));
}

export function FilterFields({ filter }: { filter: UrlFilter }): ReactNode {
  const agents = useAgents().data ?? [];
  const capabilities = agents.flatMap((agent) => agent.capabilities.map(({ name }) => name));
  const choices: [FilterName, string, Record<string, string>][] = [
    ["agent", "Agent", asWords(agents.map(({ name }) => name))],
    ["capability", "Capability", asWords(capabilities)],
    ["intervention", "Intervention", REASON_WORDS],
    ["failure", "Failure", REASON_WORDS],
    ["pattern", "Pattern", PATTERN_WORDS],
  ];
  return (
    <div className="grid grid-cols-2 gap-3 [&_label]:text-muted [&_label]:text-xs">
      <Field label="Status" className="col-span-2 md:hidden">
        <Choice filter={filter} name="status" words={STATUS_WORDS} />
      </Field>
      {choices.map(([name, label, words]) => (
        <Field key={name} label={label}>
          <Choice filter={filter} name={name} words={words} />
        </Field>
      ))}
      <Field label="Label">
        <Typed filter={filter} name="label" placeholder="key or key=value" maxLength={301} />
      </Field>
      <Field label="From">
        <Typed filter={filter} name="from" type="date" max="9999-12-31" />
      </Field>
      <Field label="To">
        <Typed filter={filter} name="to" type="date" max="9999-12-31" />
      </Field>
    </div>
  );
}
