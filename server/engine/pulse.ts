/** The engine's recurring duties, each with how long it may go undone. Both are due every two seconds. */
const DUTIES = {
  sweep: { seconds: 20, fault: "No sweep has finished" },
  leases: { seconds: 15, fault: "Leases have not been renewed" },
};
type Duty = keyof typeof DUTIES;

const doneAt: Record<Duty, number> = { sweep: 0, leases: 0 };

export function noteDone(duty: Duty): void {
  doneAt[duty] = performance.now();
}

export function secondsSince(duty: Duty): number {
  return (performance.now() - doneAt[duty]) / 1000;
}

export function overdueDuties(): string[] {
  return (Object.keys(DUTIES) as Duty[])
    .filter((duty) => secondsSince(duty) > DUTIES[duty].seconds)
    .map((duty) => `${DUTIES[duty].fault} for ${Math.round(secondsSince(duty))} s.`);
}
