import { useSearchParams } from "next/navigation";

type UrlChanges = Record<string, string | null>;

/** Null or an empty text removes a parameter. `push` makes the change a step that Back undoes. */
export function setUrlState(changes: UrlChanges, history: "replace" | "push" = "replace"): void {
  const url = new URL(window.location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  window.history[history === "push" ? "pushState" : "replaceState"](null, "", url);
}

export function useUrlState(name: string): [string | null, (value: string | null) => void] {
  return [useSearchParams().get(name), (value) => setUrlState({ [name]: value })];
}

/** A parameter with fixed values. The first is the default, and stands in for anything unknown. */
export function useUrlChoice<const Value extends string>(
  name: string,
  values: readonly [Value, ...Value[]],
): [Value, (value: Value) => void] {
  const [raw, set] = useUrlState(name);
  return [values.find((value) => value === raw) ?? values[0], (value) => set(value === values[0] ? null : value)];
}
