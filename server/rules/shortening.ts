import { READ_RESULT } from "@/server/contract/tool";
import { type CallRecord, resultForAgent } from "./call";

/** The results of the calls up to this place in the log share about this many characters. Later ones are whole. */
export type Shortening = { throughSeq: number; chars: number };

const LEAST_CHARS = 400;
const LEAST_PAGE_CHARS = 2000;
const HEAD_SHARE = 0.8;
/** Less than this would cost a request for each few characters, and is not what overfills the context. */
const LEAST_SAVING = 0.1;

function readOnFrom(number: number, offset: number): string {
  return `To read on, call ${READ_RESULT} with {"result": ${number}, "offset": ${offset}}.`;
}

/** The end is kept too, since that is where a log says how things went. */
function shortened(result: string, number: number, chars: number): string {
  const from = Math.floor(chars * HEAD_SHARE);
  const to = result.length - (chars - from);
  const note = `[Shortened to fit your context: characters ${from} to ${to} of ${result.length} are left out. ${readOnFrom(number, from)}]`;
  const text = `${result.slice(0, from)}\n${note}\n${result.slice(to)}`.toWellFormed();
  return text.length < result.length ? text : result;
}

/** What the model is shown of each call's result. The newest may take half of what there is, and so on back. */
export function shownResults(calls: CallRecord[], shortening: Shortening | null): string[] {
  const results = calls.map(resultForAgent);
  if (!shortening) return results;
  let left = shortening.chars;
  for (let at = calls.findLastIndex(({ seq }) => seq <= shortening.throughSeq); at >= 0; at--) {
    const result = results[at] ?? "";
    const chars = Math.min(result.length, Math.max(LEAST_CHARS, Math.floor(left / 2)));
    results[at] = shortened(result, at + 1, chars);
    left -= chars;
  }
  return results;
}

/** For a conversation that did not fit. Null when its results are not the cause. */
export function shortenFurther(calls: CallRecord[], current: Shortening | null): Shortening | null {
  const charsUnder = (shortening: Shortening | null): number =>
    shownResults(calls, shortening).reduce((sum, { length }) => sum + length, 0);
  const before = charsUnder(current);
  const next = { throughSeq: calls.at(-1)?.seq ?? 0, chars: Math.floor(before / 2) };
  return charsUnder(next) < before * (1 - LEAST_SAVING) ? next : null;
}

/** One page of a result, or null when there is no result of that number. */
export function pageOf(calls: CallRecord[], number: number, offset: number, { chars }: Shortening): string | null {
  const call = calls[number - 1];
  if (!call || call.result === null) return null;
  const result = resultForAgent(call);
  const end = offset + Math.max(LEAST_PAGE_CHARS, Math.floor(chars / 4));
  const note =
    end < result.length ? `${result.length - end} characters follow. ${readOnFrom(number, end)}` : "The end.";
  return `${result.slice(offset, end).toWellFormed()}\n[${note}]`;
}
