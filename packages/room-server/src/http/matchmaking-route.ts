// The `/matchmake` route. It replaces Colyseus's, which reads a body of any size and answers every origin alike.
import { ErrorCode, matchMaker } from '@colyseus/core';
import { REFUSAL_CODES, nestingFault } from '@kinroom/core';
import express, { type ErrorRequestHandler, type Request, type Response, type Router } from 'express';
import { invokeMatchmaking, localProcess } from '../colyseus/matchmaking.ts';
import type { Monitor } from '../config/monitor.ts';
import { networkOf } from './addresses.ts';
import type { RequestGuard, RequestRefusal } from './request-guard.ts';

/** The allowed methods. `create` could make a second room of a name, and `joinById` enter one with another's token. */
const METHODS = ['joinOrCreate', 'reconnect'];
const MAX_JOIN_BYTES = 16_384;
const TOO_LARGE = 413;
const PREFLIGHT_SECONDS = 600;
/** How long an origin pass lasts: longer than Colyseus keeps a reservation. */
const ORIGIN_PASS_SECONDS = 30;

/**
 * The presence key of an origin pass. A process writes one when a page that it serves gets a reservation on another
 * process, which would otherwise refuse that page's origin.
 */
export const originPassKey = (sessionId: string): string => `kinroom:origin:${sessionId}`;

export function matchmakingRoute(
  guard: RequestGuard,
  monitor: Monitor,
  unavailable: (method: string) => RequestRefusal | undefined,
): Router {
  function refuse(request: Request, response: Response, refusal: RequestRefusal, status?: number): void {
    const code = REFUSAL_CODES[refusal.reason];
    guard.report(request, refusal);
    if (refusal.retrySeconds) response.set('Retry-After', String(refusal.retrySeconds));
    response.status(status ?? code).json({ code, error: refusal.message });
  }

  async function reserve(request: Request, method: string, target: string): Promise<unknown> {
    const address = guard.addressOf(request);
    const network = guard.isExempt(request) ? undefined : networkOf(address);
    const reservation = await invokeMatchmaking(
      method,
      target,
      request,
      address,
      network,
      guard.clientNetworkOf(request),
    );
    if (reservation.processId === localProcess.id) {
      if (guard.isLocal(request)) return { ...reservation, publicAddress: undefined, peers: undefined };
    } else if (!guard.isListed(request)) {
      const key = originPassKey(reservation.sessionId);
      await matchMaker.presence.setex(key, request.headers.origin!, ORIGIN_PASS_SECONDS);
    }
    return reservation;
  }

  const tooLarge: RequestRefusal = {
    reason: 'request',
    message: `a join request must have at most ${MAX_JOIN_BYTES} bytes`,
  };
  const refuseUnreadable: ErrorRequestHandler = (error: { status?: number }, request, response, _next) => {
    if (error.status === TOO_LARGE) refuse(request, response, tooLarge, TOO_LARGE);
    else refuse(request, response, { reason: 'request', message: 'a join request must be a JSON object' });
  };

  const router = express.Router();
  router.use((request, response, next) => {
    // A page at any origin may read why it is refused; it would otherwise see a network error, and try again.
    response.vary('Origin').set({
      'Access-Control-Allow-Origin': request.headers.origin ?? '*',
      'Access-Control-Allow-Credentials': 'true',
    });
    if (request.method !== 'OPTIONS') return next();
    response.status(204).set({
      'Access-Control-Allow-Methods': 'POST',
      'Access-Control-Allow-Headers': request.headers['access-control-request-headers'] ?? 'Content-Type',
      'Access-Control-Max-Age': String(PREFLIGHT_SECONDS),
    });
    response.end();
  });
  router.post(
    '/:method/:target',
    (request, response, next) => {
      const { method } = request.params;
      const refusal =
        guard.checkOrigin(request) ??
        unavailable(method) ??
        guard.checkRate(request, method === 'reconnect' ? 'reconnections' : 'joins');
      if (refusal) refuse(request, response, refusal);
      else if (!METHODS.includes(method))
        refuse(request, response, { reason: 'request', message: 'invalid method; use joinOrCreate' });
      else if (Number(request.headers['content-length']) > MAX_JOIN_BYTES)
        refuse(request, response.set('Connection', 'close'), tooLarge, TOO_LARGE);
      else next();
    },
    express.json({ limit: MAX_JOIN_BYTES, inflate: false, type: () => true }),
    async (request, response) => {
      const message = nestingFault(request.body, 'a join request');
      if (message) return refuse(request, response, { reason: 'request', message });
      try {
        response.json(await reserve(request, request.params.method, request.params.target));
      } catch (error) {
        const { code: given, message } = error as { code?: unknown; message?: string };
        const code = Number.isInteger(given) ? (given as number) : ErrorCode.MATCHMAKE_UNHANDLED;
        if (code === ErrorCode.MATCHMAKE_UNHANDLED) monitor.log('warn', 'a join failed', { error: message });
        response.status(code >= 400 && code < 600 ? code : 500).json({ code, error: message });
      }
    },
  );
  return router.use(refuseUnreadable);
}
