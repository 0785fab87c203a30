/** The most turns of the event loop for which a tick gives way. */
const MOST_TURNS = 16;

/**
 * Calls `tick` at each multiple of the interval, which timers' lateness does not shift. Missed ticks are left
 * out. A tick waits another turn of the event loop while `givesWay` says so. Returns a function that stops it.
 */
export function startTicker(
  intervalMs: () => number,
  now: () => number,
  tick: () => void,
  givesWay = (): boolean => false,
): () => void {
  let due = 0;
  let timer: NodeJS.Timeout;
  let afterReading: NodeJS.Immediate | undefined;
  const tickOrWait = (turns: number): void => {
    afterReading = turns < MOST_TURNS && givesWay() ? setImmediate(tickOrWait, turns + 1) : undefined;
    if (!afterReading) tick();
  };
  const schedule = (): void => {
    const interval = intervalMs();
    due = (Math.floor(Math.max(due + 1, now()) / interval) + 1) * interval;
    timer = setTimeout(
      () => {
        schedule();
        // Timers run before sockets are read, and a frame left unread would wait a whole tick.
        afterReading ??= setImmediate(tickOrWait, 0);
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
