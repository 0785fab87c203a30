/** Calls `tick` on a fixed grid that timers' lateness does not shift. Missed ticks are left out. Returns a stop function. */
export function startTicker(intervalMs: number, now: () => number, tick: () => void): () => void {
  let due = 0;
  let timer: NodeJS.Timeout;
  const schedule = (): void => {
    due = Math.max(due + intervalMs, Math.ceil(now() / intervalMs) * intervalMs);
    timer = setTimeout(() => {
      schedule();
      tick();
    }, due - now());
  };
  schedule();
  return () => clearTimeout(timer);
}
