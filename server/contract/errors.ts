import { z } from "zod";

export const ERROR_STATUS = {
  BAD_REQUEST: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  PAYLOAD_TOO_LARGE: 413,
  TOO_MANY_REQUESTS: 429,
} as const;
export type ErrorCode = keyof typeof ERROR_STATUS;

/** One fault in the input. `path` is dotted, such as `rules.0.when`; `line` is set when the input was a file. */
export const problemSchema = z.object({ path: z.string(), message: z.string(), line: z.number().optional() });
export type Problem = z.infer<typeof problemSchema>;

/** A fault of the caller's, whose message is safe to show. Any other error is ours: it is logged and masked. */
export class WatchbillError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly problems: Problem[] = [],
    /** Further fields for the body of a REST answer. */
    readonly details: object = {},
  ) {
    super(message);
    this.name = "WatchbillError";
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function describeProblem({ path, message, line }: Problem): string {
  const place = [line === undefined ? "" : `line ${line}`, path].filter(Boolean).join(", ");
  return place ? `${place}: ${message}` : message;
}

const PROBLEMS_IN_MESSAGE = 5;

export function badInput(...problems: Problem[]): WatchbillError {
  const shown = problems.slice(0, PROBLEMS_IN_MESSAGE).map(describeProblem);
  if (problems.length > shown.length) shown.push(`and ${problems.length - shown.length} more`);
  return new WatchbillError("BAD_REQUEST", shown.join("; "), problems);
}

/** Nothing has been done, so the same request may be sent again after the wait. */
export function tooMany(message: string, retryAfterSeconds = 1): WatchbillError {
  const wait = retryAfterSeconds < 60 ? `${retryAfterSeconds} s` : `${Math.ceil(retryAfterSeconds / 60)} min`;
  return new WatchbillError("TOO_MANY_REQUESTS", `${message} Try again in ${wait}.`, [], { retryAfterSeconds });
}
