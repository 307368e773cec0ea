import type { RunEvent, TextPiece } from "@/server/contract/events";
import type { LiveText } from "@/server/contract/live";

/** One delegation's share of a run. It keeps its identity until something in it changes. */
export type DelegationFeed = { events: RunEvent[]; previews: TextPiece[] };

export type RunFeed = { events: RunEvent[]; delegations: ReadonlyMap<string, DelegationFeed> };

export const EMPTY_FEED: RunFeed = { events: [], delegations: new Map() };

function isSuperseded(preview: TextPiece, event: RunEvent): boolean {
  if (event.type === "turn.completed" || event.type === "turn.interrupted") return preview.turn <= event.data.turn;
  if (event.type !== "turn.streamed") return false;
  const { turn, channel, offset, text } = event.data;
  return (
    preview.turn === turn && preview.channel === channel && preview.offset + preview.text.length <= offset + text.length
  );
}

/** Takes only the events that continue the log, so a batch sent twice changes nothing. */
export function addEvents(feed: RunFeed, batch: RunEvent[]): RunFeed {
  const fresh: RunEvent[] = [];
  for (const event of batch) if (event.seq === feed.events.length + fresh.length + 1) fresh.push(event);
  if (fresh.length === 0) return feed;

  const delegations = new Map(feed.delegations);
  for (const event of fresh) {
    if (!event.delegationId) continue;
    const { events = [], previews = [] } = delegations.get(event.delegationId) ?? {};
    delegations.set(event.delegationId, {
      events: [...events, event],
      previews: previews.filter((preview) => !isSuperseded(preview, event)),
    });
  }
  return { events: [...feed.events, ...fresh], delegations };
}

export function addPreview(feed: RunFeed, preview: LiveText): RunFeed {
  const { events = [], previews = [] } = feed.delegations.get(preview.delegationId) ?? {};
  const delegation = { events, previews: [...previews, preview] };
  return { ...feed, delegations: new Map(feed.delegations).set(preview.delegationId, delegation) };
}
