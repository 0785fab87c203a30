import { STATUS_CODES } from 'node:http';
import { FACE_MODEL_PATH, UPLOADS_PATH } from '@kinroom/core';
import express, { type ErrorRequestHandler, type Express, type RequestHandler, type Response } from 'express';
import type { Registry } from 'prom-client';
import type { Monitor } from '../config/monitor.ts';
import type { RequestGuard, RequestRefusal } from './request-guard.ts';
import { matchmakingRoute } from './matchmaking-route.ts';
import { WARDROBE_PATH } from './wardrobe-folder.ts';

/**
 * `degraded` means that Redis is unreachable, and `full` that no room can be opened here. Running rooms carry on in
 * both, so the process must not be replaced.
 */
export type Health = 'starting' | 'ok' | 'degraded' | 'full' | 'draining';

const UNAVAILABLE: Partial<Record<Health, RequestRefusal>> = {
  starting: { reason: 'unavailable', message: 'the server is starting', retrySeconds: 1 },
  draining: { reason: 'unavailable', message: 'the server is shutting down', retrySeconds: 1 },
};

export interface RouteOptions {
  guard: RequestGuard;
  monitor: Monitor;
  registry: Registry;
  health: () => Health;
  /** Whom the server admits: anyone, those with a signed token, or whomever the app's own check does. */
  admits: 'anyone' | 'token' | 'app';
  wardrobe: RequestHandler | undefined;
  faceModel: RequestHandler | undefined;
  uploads: RequestHandler | undefined;
  own: RequestHandler;
  staticDir: string | undefined;
}

function answer(response: Response, status: number, text = STATUS_CODES[status]): void {
  response.status(status).type('text/plain').send(`${text}\n`);
}

/** Everything on the port but its WebSockets. */
export function createRoutes({
  guard,
  monitor,
  registry,
  health,
  admits,
  wardrobe,
  faceModel,
  uploads,
  own,
  staticDir,
}: RouteOptions): Express {
  const app = express().disable('x-powered-by');
  app.use(({ headers, url }, response, next) => {
    const base = `${String(headers['x-forwarded-proto'] ?? 'http').split(',')[0]}://${headers.host}`;
    response.set('X-Content-Type-Options', 'nosniff');
    if (url.startsWith('/') && URL.canParse(base + url) && !base.includes('@')) next();
    else answer(response, 400, 'The request has no valid URL.');
  });
  const unavailable = (method: string): RequestRefusal | undefined =>
    method === 'reconnect' && health() === 'draining' ? undefined : UNAVAILABLE[health()];
  app.use('/matchmake', matchmakingRoute(guard, monitor, unavailable));
  // This comes before the CORS header is set, or any page in a browser on this machine could read the metrics.
  app.get('/metrics', async (request, response) => {
    response.set('Cache-Control', 'no-store');
    if (guard.mayReadMetrics(request)) response.type(registry.contentType).send(await registry.metrics());
    else answer(response, 403, 'The metrics are not public. Send the metrics token as a bearer token.');
  });
  app.use((request, response, next) => {
    response.vary('Origin');
    if (guard.isListed(request)) response.set('Access-Control-Allow-Origin', request.headers.origin ?? '*');
    next();
  });
  app.get(
    '/matchmake/access',
    (_, response) => void response.set('Cache-Control', 'no-store').json({ admits }),
  );
  app.get('/healthz', (_, response) => {
    const status = health();
    response.set('Cache-Control', 'no-store');
    response.status(UNAVAILABLE[status] ? 503 : 200).json({ status });
  });
  if (wardrobe) app.use(WARDROBE_PATH, wardrobe);
  if (faceModel) app.get(FACE_MODEL_PATH, faceModel);
  if (uploads) app.use(uploads);
  app.use(own);
  if (staticDir) app.use(express.static(staticDir, { extensions: ['html'] }));
  app.use(({ path, query }, response) => {
    // With `?optional`, what is missing is a 204. Pages probe for these, and a browser logs a 404 as an error.
    const isProbed =
      path.startsWith(`${WARDROBE_PATH}/`) || [`${UPLOADS_PATH}/limits`, FACE_MODEL_PATH].includes(path);
    if (isProbed && 'optional' in query) response.status(204).end();
    else answer(response, 404);
  });

  // Express's own error handler would show the stack to the client, and print it.
  const answerFailure: ErrorRequestHandler = (error: { status?: number }, request, response, _next) => {
    const { status = 500 } = error;
    if (status >= 500) monitor.log('error', 'a request failed', { error });
    if (response.headersSent) request.socket.destroy();
    else answer(response, status);
  };
  return app.use(answerFailure);
}
