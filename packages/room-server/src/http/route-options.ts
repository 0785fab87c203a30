/** What one of an app's routes is told of a request. All of it comes from the client, unchecked. */
export interface RouteRequest {
  /** The URL's path, like `/scores/pub`. */
  path: string;
  /** The parts of the path that the route names with `:name` or `*name`, decoded. */
  params: Record<string, string>;
  /** The URL's query. */
  query: URLSearchParams;
  /** The request's headers. */
  headers: Headers;
  /** By its `Content-Type`: parsed JSON, a form's fields, text, or else bytes. Undefined if there is none. */
  body: unknown;
  /** The client's IP address, as far as `trustProxy` lets it be known. */
  address: string;
}

/** Answers a request. Return a `Response`, text, bytes, any other value as JSON, or nothing for a 204. */
export type AppRoute = (request: RouteRequest) => unknown;

/**
 * An app's routes, by method and path. A `GET` may serve a folder's files.
 * @example
 * ```ts
 * import { createServer } from 'kinroom/server';
 *
 * const questions: unknown[] = [];
 * createServer({
 *   routes: {
 *     'GET /questions/:number': ({ params }) => questions[Number(params.number)] ?? new Response(null, { status: 404 }),
 *     'POST /questions': ({ body }) => ({ count: questions.push(body) }),
 *   },
 * });
 * ```
 */
export type AppRoutes = Record<string, AppRoute | { staticDir: string }>;
