// Ids are UUIDs of version 7, which begin with their time. So a period is a range of a primary key.

export function firstIdAt(time: number): string {
  return Math.max(0, time).toString(16).padStart(12, "0").padEnd(32, "0");
}

export function timeOfId(id: string): Date {
  return new Date(Number.parseInt(id.replace("-", "").slice(0, 12), 16));
}
