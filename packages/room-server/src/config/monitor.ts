import { TokenBucket, type RefusalReason } from '@kinroom/core';
import type { Limits } from './limits.ts';

/** How severe a line of the server's log is, from least to most. */
export type LogLevel = 'debug' | 'info' | 'warn' | 'error';

/** What rooms tell their host, for its logs and metrics. */
export interface Monitor {
  /** Takes a line for the log. `event` is fixed text, and whatever a user chose is in `fields`. */
  log(level: LogLevel, event: string, fields?: Record<string, unknown>): void;
  /** A join was refused, or a client was expelled. `limit` names the limit on clients or rooms that refused it. */
  refused(reason: RefusalReason, limit?: keyof Limits): void;
  /** A room's count of members, observers apart, went up or down. */
  membersChanged(by: number): void;
  /** Once a tick. The bytes are those since the last; `skipped` listeners were too far behind to be sent to. */
  ticked(milliseconds: number, bytesIn: number, bytesOut: number, skipped: number): void;
}

export const SILENT_MONITOR: Monitor = { log() {}, refused() {}, membersChanged() {}, ticked() {} };

/** A monitor that tells both, such as the server's and an app's. */
export function joinMonitors(first: Monitor, second: Monitor | undefined): Monitor {
  const all = second ? [first, second] : [first];
  return {
    log: (...args) => all.forEach((monitor) => monitor.log(...args)),
    refused: (...args) => all.forEach((monitor) => monitor.refused(...args)),
    membersChanged: (by) => all.forEach((monitor) => monitor.membersChanged(by)),
    ticked: (...args) => all.forEach((monitor) => monitor.ticked(...args)),
  };
}

/** A monitor's `log` that adds one room's name to the fields. */
export type RoomLog = Monitor['log'];

/** By monitor, then by event. */
const logLimits = new WeakMap<Monitor, Map<string, TokenBucket>>();

/** Logs under a rate limit, for lines that anyone can cause: an app's own log may have no cap. */
export function logWithinRate(
  monitor: Monitor,
  level: LogLevel,
  event: string,
  fields: Record<string, unknown>,
): void {
  const limits = logLimits.get(monitor) ?? new Map<string, TokenBucket>();
  const limit = limits.get(event) ?? new TokenBucket(100, 5);
  logLimits.set(monitor, limits.set(event, limit));
  if (limit.take(performance.now())) monitor.log(level, event, fields);
}
