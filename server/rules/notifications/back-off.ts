const MINUTE = 60;
const HOUR = 3600;

const WAITS_SECONDS = [1, 2, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR].concat(
  Array(5).fill(4 * HOUR),
);

/** How long to wait after this many failures in a row, or null when it is time to give up. */
export function retryDelayMs(failures: number, askedMs = 0): number | null {
  const seconds = WAITS_SECONDS[failures - 1];
  return seconds === undefined ? null : Math.max(seconds * 1000, askedMs);
}
