import { AgentError } from "./types";

/** A request failed before any output, in a way that may pass. */
export class Outage extends AgentError {
  constructor(
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super("outage", message);
  }
}
