import type { Gap, Holder } from "@/server/contract/capabilities";

function currentCoverage({ measured }: Holder): number[] {
  return measured && !measured.stale && measured.coverage !== null ? [measured.coverage] : [];
}

export function gapsAmong(holders: readonly Holder[]): Gap[] {
  if (holders.length === 0) return ["unheld"];
  const ready = holders.filter(({ standing }) => standing === "ready");
  if (ready.length === 0) return ["unavailable"];
  const coverages = ready.flatMap(currentCoverage);
  const gaps: Gap[] = [];
  if (ready.length === 1) gaps.push("single_holder");
  if (coverages.some((coverage) => coverage < 1)) gaps.push("failing");
  if (coverages.length === 0) gaps.push("untested");
  return gaps;
}
