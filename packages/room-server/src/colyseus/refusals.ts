import { ServerError } from '@colyseus/core';
import { REFUSAL_CODES, refusalReason, type RefusalReason } from '@kinroom/core';
import type { Limits } from '../config/limits.ts';
import { logWithinRate, type Monitor } from '../config/monitor.ts';

/** An error that reaches the client with its reason's code. It must be reported to the monitor exactly once. */
export function refusal(reason: RefusalReason, message: string, limit?: keyof Limits): ServerError {
  return Object.assign(new ServerError(REFUSAL_CODES[reason], message), limit && { limit });
}

/** Counts and logs a refused join. Any other error is left to Colyseus. */
export function reportRefusal(monitor: Monitor, error: unknown, room?: string): void {
  const reason = error instanceof ServerError && refusalReason(error.code);
  if (!reason) return;
  monitor.refused(reason, (error as { limit?: keyof Limits }).limit);
  logWithinRate(monitor, 'info', 'join refused', { room, reason, cause: error.message });
}
