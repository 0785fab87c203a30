// An app's own routes on the server's port.
import { statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { TimeoutError, UPLOADS_PATH, nestingFault, withTimeout } from '@kinroom/core';
import express, { type Request, type RequestHandler, type Response as ExpressResponse } from 'express';
import { logWithinRate, type Monitor } from '../config/monitor.ts';
import { DEFAULT_REQUEST_SECONDS } from './endpoint.ts';
import { OptionError, type ServerOptions } from './options.ts';
import type { RequestGuard } from './request-guard.ts';
import type { AppRoute, RouteRequest } from './route-options.ts';
import { WARDROBE_PATH } from './wardrobe-folder.ts';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];
const OWN_PATHS = ['/matchmake', '/metrics', '/healthz', WARDROBE_PATH, UPLOADS_PATH];
const DEFAULT_BODY_BYTES = 100_000;
/** A route may take this many times as long as its request. At three, the connection would count as stalled. */
const ANSWER_FACTOR = 2;

const ownPathOf = (path: string): string | undefined =>
  OWN_PATHS.find((own) => `${path.toLowerCase()}/`.startsWith(`${own}/`));

function refuse(response: ExpressResponse, status: number, text: string): void {
  response.status(status).type('text/plain').send(`${text}\n`);
}

/** Throws an `OptionError` that names a bad route. */
export function appRoutes(options: ServerOptions, guard: RequestGuard, monitor: Monitor): RequestHandler {
  const { routes = {}, routeBodyBytes: limit = DEFAULT_BODY_BYTES } = options;
  const answerMs = ANSWER_FACTOR * 1000 * (options.requestSeconds ?? DEFAULT_REQUEST_SECONDS);
  if (typeof routes !== 'object' || routes === null)
    throw new OptionError('routes', "must be an object, with keys like 'GET /scores'");

  const admit: RequestHandler = (request, response, next) => {
    const isForeign = guard.checkOrigin(request) !== undefined;
    const slowDown = !isForeign && guard.checkRate(request, 'requests');
    if (isForeign) refuse(response, 403, 'This server takes no requests from pages at that origin.');
    else if (slowDown)
      refuse(response.set('Retry-After', String(slowDown.retrySeconds)), 429, slowDown.message);
    else if (Number(request.headers['content-length']) > limit)
      refuse(response.set('Connection', 'close'), 413, `A body may be at most ${limit} bytes.`);
    else next();
  };
  const preflight: RequestHandler = ({ headers }, response) => {
    response.set('Access-Control-Allow-Methods', METHODS.join(', '));
    response.set('Access-Control-Allow-Headers', headers['access-control-request-headers'] ?? 'Content-Type');
    response.status(204).end();
  };
  const readBody = [
    express.json({ limit, strict: false, type: ['json', '+json'] }),
    express.urlencoded({ limit }),
    express.text({ limit, type: 'text/*' }),
    express.raw({ limit, type: () => true }),
  ];
  const run =
    (name: string, route: AppRoute): RequestHandler =>
    async (request, response) => {
      const fault = nestingFault(request.body, 'A body');
      if (fault) return refuse(response, 400, `${fault}.`);
      try {
        await send(response, await withTimeout(route(routeRequestOf(request, guard)), answerMs));
      } catch (error) {
        // The client has hung up.
        if ((error as NodeJS.ErrnoException | undefined)?.code === 'ERR_STREAM_PREMATURE_CLOSE') return;
        const stack = error instanceof Error ? error.stack : String(error);
        logWithinRate(monitor, 'error', 'a route threw', { route: name, stack });
        if (response.headersSent) request.socket.destroy();
        else if (error instanceof TimeoutError) refuse(response, 504, 'The route gave no answer in time.');
        else refuse(response, 500, 'Internal Server Error');
      }
    };

  const router = express.Router();
  for (const [name, route] of Object.entries(routes)) {
    const fail = (problem: string): never => {
      throw new OptionError('routes', `has ${JSON.stringify(name)}, ${problem}`);
    };
    const [, method = '', path = ''] = /^(\w+) +(\/\S*)$/.exec(name) ?? [];
    if (!METHODS.includes(method)) fail(`which is not one of ${METHODS.join(', ')} and then a path`);
    if (ownPathOf(path)) fail(`but ${ownPathOf(path)} is kinroom's`);
    const isFolder = method === 'GET' && typeof route === 'object' && typeof route?.staticDir === 'string';
    if (!isFolder && typeof route !== 'function') fail('which needs a function, or for GET { staticDir }');
    if (isFolder && !statSync(route.staticDir, { throwIfNoEntry: false })?.isDirectory())
      fail(`but there is no folder ${route.staticDir}`);
    try {
      if (typeof route !== 'function')
        router.use(path, express.static(route.staticDir, { extensions: ['html'] }));
      else {
        router.options(path, admit, preflight);
        router[method.toLowerCase() as 'get'](path, admit, ...readBody, run(name, route));
      }
    } catch (error) {
      fail(`whose path cannot be read: ${(error as Error).message}`);
    }
  }
  // A pattern such as `/*rest` gets none of kinroom's paths, even those that are turned off.
  return (request, response, next) => (ownPathOf(request.path) ? next() : router(request, response, next));
}

function routeRequestOf(request: Request, guard: RequestGuard): RouteRequest {
  const params = Object.entries(request.params).map(([name, value]) => [name, [value].flat().join('/')]);
  return {
    path: request.path,
    params: Object.fromEntries(params) as RouteRequest['params'],
    query: new URLSearchParams(/\?.*/.exec(request.originalUrl)?.[0]),
    headers: new Headers(
      Object.entries(request.headers).map(([name, value]): [string, string] => [name, String(value)]),
    ),
    body: request.body,
    address: guard.addressOf(request),
  };
}

async function send(response: ExpressResponse, answer: unknown): Promise<void> {
  if (answer === undefined) response.status(204).end();
  else if (typeof answer === 'string') response.type('text/plain').send(answer);
  else if (answer instanceof Uint8Array) response.send(Buffer.from(answer));
  else if (!(answer instanceof Response)) response.json(answer);
  else {
    response.status(answer.status).setHeaders(answer.headers);
    if (answer.body) await pipeline(Readable.from(answer.body), response);
    else response.end();
  }
}
