import { AgentError } from "./types";

/** One attempt failed before any output, in a way that may pass. */
export class Outage extends AgentError {
  constructor(
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super("outage", message);
  }
}
