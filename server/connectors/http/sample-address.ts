import { SendError } from "./send-error";

/** Stands for this process's own sample server, whose port differs from one start or replica to the next. */
export const SAMPLE_ORIGIN = "http://samples.invalid";

let sampleServer: string | null = null;

export function routeSamplesTo(origin: string | null): void {
  sampleServer = origin;
}

export function realAddress(url: URL): URL {
  if (url.origin !== SAMPLE_ORIGIN) return url;
  if (!sampleServer) throw new SendError("The sample team is not being served.");
  return new URL(`${sampleServer}${url.pathname}${url.search}`);
}
