import { createContext, use } from "react";
import type { Problem } from "@/server/contract/errors";
import type { Json, JsonObject } from "@/server/contract/values";
import { problemAt } from "../data/errors";
import { keysOf, type Path, valueAt } from "./draft";

type Draft = {
  value: JsonObject;
  change: (path: Path, value: Json | undefined) => void;
  problems: Problem[];
  /** Until someone tries to save, a field that is still empty is not a fault. */
  attempted: boolean;
  isNew: boolean;
};

export const DraftContext = createContext<Draft | null>(null);

export function useDraft(): Draft {
  const draft = use(DraftContext);
  if (!draft) throw new Error("A resource's field needs an editor around it");
  return draft;
}

export function useField(path: Path): { value?: Json; set: (value: Json | undefined) => void; error?: string } {
  const draft = useDraft();
  const value = valueAt(draft.value, path);
  const error = value !== undefined || draft.attempted ? problemAt(draft.problems, keysOf(path).join(".")) : undefined;
  return { value, error, set: (next) => draft.change(path, next) };
}
