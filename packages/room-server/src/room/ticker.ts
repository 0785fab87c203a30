/**
 * Calls `tick` at each multiple of the interval, which timers' lateness does not shift. Missed ticks are left
 * out. Returns a function that stops it.
 */
export function startTicker(intervalMs: () => number, now: () => number, tick: () => void): () => void {
  let due = 0;
  let timer: NodeJS.Timeout;
  let afterReading: NodeJS.Immediate | undefined;
  const schedule = (): void => {
    const interval = intervalMs();
    due = (Math.floor(Math.max(due + 1, now()) / interval) + 1) * interval;
    timer = setTimeout(
      () => {
        schedule();
        // Timers run before sockets are read, and a frame left unread would wait a whole tick.
        afterReading = setImmediate(tick);
      },
      Math.max(0, Math.ceil(due - now())),
    );
  };
  schedule();
  return () => {
    clearTimeout(timer);
    clearImmediate(afterReading);
  };
}
