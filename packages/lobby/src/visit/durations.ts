const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
  ['second', 1],
] as const;

/** Like "10 minutes", in the largest unit that does not round away much. */
export function durationText(seconds: number): string {
  const [unit, size] =
    UNITS.find(([, each]) => seconds >= 2 * each || Math.abs(seconds / each - 1) < 0.02) ?? UNITS[3];
  const count = Math.max(1, Math.round(seconds / size));
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}

/** The time of day, with the date unless that is today's. */
export function timeText(time: number): string {
  const isToday = new Date(time).toDateString() === new Date().toDateString();
  return new Date(time).toLocaleString([], { timeStyle: 'short', dateStyle: isToday ? undefined : 'medium' });
}
