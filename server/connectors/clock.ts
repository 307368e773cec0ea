const TICK_MS = 500;
/** No work of ours keeps a timer waiting this long: the process was stopped, swapped out or starved. */
const STALL_MS = 1500;

let lastSeenAt = performance.now();
let stalledMs = 0;

/** Milliseconds on a clock that stands still while this process does, so that nobody else is blamed for that time. */
export function awakeNow(): number {
  const now = performance.now();
  if (now - lastSeenAt > STALL_MS) stalledMs += now - lastSeenAt - TICK_MS;
  lastSeenAt = now;
  return now - stalledMs;
}

setInterval(awakeNow, TICK_MS).unref();

/** `setTimeout` on that clock. Returns what cancels it. */
export function afterAwake(ms: number, act: () => void): () => void {
  const dueAt = awakeNow() + ms;
  function look(): void {
    const left = dueAt - awakeNow();
    if (left > 0) timer = setTimeout(look, Math.ceil(left));
    else act();
  }
  let timer = setTimeout(look, Math.ceil(ms));
  return () => clearTimeout(timer);
}
