import { useEffect, useEffectEvent, useState } from "react";

const SAMPLE_MS = 1000;
const WINDOW_SAMPLES = 15;

/** How fast `count` has grown lately, per second. Null until it has been seen to grow. */
export function useRate(count: number): number | null {
  const [rate, setRate] = useState<number | null>(null);
  const sample = useEffectEvent(() => ({ at: performance.now(), count }));
  useEffect(() => {
    let samples = [sample()];
    const timer = setInterval(() => {
      const newest = sample();
      const [oldest = newest] = samples;
      samples = [...samples, newest].slice(-WINDOW_SAMPLES);
      const grown = newest.count - oldest.count;
      setRate(grown > 0 ? (grown * 1000) / (newest.at - oldest.at) : null);
    }, SAMPLE_MS);
    return () => clearInterval(timer);
  }, []);
  return rate;
}
