import { useEffect, useState } from "react";
import type { Problem } from "@/server/contract/errors";
import type { Json, JsonObject } from "@/server/contract/values";
import { api } from "../data/trpc";

const TYPING_PAUSE_MS = 350;

/** Sending every item at each pause in the typing would be slow. All are checked when the run is started. */
const ITEMS_CHECKED = 100;

/** The server's opinion of the request being typed, a moment behind it. */
export function useProblems(request: JsonObject): Problem[] {
  const [opinion, setOpinion] = useState<{ pattern?: Json; problems: Problem[] }>({ problems: [] });
  useEffect(() => {
    const { pattern, items } = request;
    const asking = new AbortController();
    const timer = setTimeout(async () => {
      const sample = Array.isArray(items) ? { ...request, items: items.slice(0, ITEMS_CHECKED) } : request;
      // This is only advice: a server that does not answer is reported when the run is started.
      const answer = await api.runs.check.mutate({ request: sample }).catch(() => ({ problems: [] }));
      if (!asking.signal.aborted) setOpinion({ pattern, problems: answer.problems });
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      asking.abort();
    };
  }, [request]);
  return opinion.pattern === request.pattern ? opinion.problems : [];
}
