export type Days = { from?: string; to?: string };

/** A day in the viewer's zone. The parts may overflow: day 0 is the last of the month before. */
function day(year: number, month: number, date: number): string {
  return new Date(Date.UTC(year, month, date)).toISOString().slice(0, 10);
}

type Preset = { label: string; days: (year: number, month: number, date: number) => Days };

function lastDays(count: number, label = `Last ${count} days`): Preset {
  return {
    label,
    days: (year, month, date) => ({ from: day(year, month, date - count + 1), to: day(year, month, date) }),
  };
}

export const PERIODS = {
  today: lastDays(1, "Today"),
  yesterday: { label: "Yesterday", days: (year, month, date) => lastDays(1).days(year, month, date - 1) },
  "7d": lastDays(7),
  "30d": lastDays(30),
  month: {
    label: "This month",
    days: (year, month, date) => ({ from: day(year, month, 1), to: day(year, month, date) }),
  },
  "last-month": {
    label: "Last month",
    days: (year, month) => ({ from: day(year, month - 1, 1), to: day(year, month, 0) }),
  },
  all: { label: "All time", days: () => ({}) },
} satisfies Record<string, Preset>;
export type PeriodName = keyof typeof PERIODS;

export function isPeriodName(name: string | null): name is PeriodName {
  return name !== null && Object.hasOwn(PERIODS, name);
}

export function daysOf(name: PeriodName, now: Date): Days {
  const { days }: Preset = PERIODS[name];
  return days(now.getFullYear(), now.getMonth(), now.getDate());
}
