// The routes under `UPLOADS_PATH`. docs/protocol.md describes them.
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { ServerError } from '@colyseus/core';
import {
  REFUSAL_CODES,
  UPLOAD_ID,
  UPLOAD_MANIFEST_FILE,
  refusalReason,
  type RefusalReason,
  type UploadLimits,
  type UploadLine,
} from '@kinroom/core';
import express, { type Request, type Response, type Router } from 'express';
import { logWithinRate } from '../config/monitor.ts';
import { StoreFullError } from '../store/store.ts';
import type { Uploads } from '../uploads/uploads.ts';
import { liftDeadline } from './request-deadline.ts';
import { queryOf, type UploadAccess } from './upload-access.ts';
import { UploadBodies } from './upload-body.ts';
import type { UploadClaim } from './upload-shares.ts';

const REPEAT_MS = 1000;
const PREFLIGHT_SECONDS = 600;
const FOR_GOOD = 'public, max-age=31536000, immutable';
const TYPES: Record<string, string> = {
  json: 'application/json',
  glb: 'model/gltf-binary',
  webp: 'image/webp',
};
/** How long the rest of a refused body is read and dropped. A browser reads no answer until it has sent all. */
const DISCARD_MS = 120_000;

export function uploadRoutes(uploads: Uploads, access: UploadAccess, requestSeconds: number): Router {
  const { avatars, limits, monitor, metrics, clock, closing } = uploads.context;
  const fileBytes = limits.uploadMegabytes * 2 ** 20;
  const bodies = new UploadBodies(fileBytes, requestSeconds);

  /** What the client is told of an error. Only a refusal's own words reach it. */
  function causeOf(error: unknown): { reason: RefusalReason; error: string } {
    if (error instanceof ServerError) {
      const reason = refusalReason(error.code) ?? 'token';
      logWithinRate(monitor, 'info', 'upload refused', { reason, cause: error.message });
      return { reason, error: error.message };
    }
    logWithinRate(monitor, 'error', 'a request about an upload failed', { error });
    const isFull = error instanceof StoreFullError;
    return {
      reason: 'unavailable',
      error: isFull ? "the server's disk is full" : 'the server failed to do it, and its log has the cause',
    };
  }

  function refuse(request: Request, response: Response, cause: unknown): void {
    const { reason, error } = causeOf(cause);
    const code = REFUSAL_CODES[reason];
    if (!request.complete) discardBody(request, 2 * fileBytes);
    response.status(code).json({ code, error });
  }

  async function upload(request: Request, response: Response): Promise<void> {
    liftDeadline(request);
    const gone = new AbortController();
    const abandon = (): void => gone.abort(closing.reason);
    closing.addEventListener('abort', abandon);
    response.once('close', abandon);
    let timer: NodeJS.Timeout | undefined;
    let claim: UploadClaim | undefined;
    const send = (line: UploadLine): void => {
      if (!response.headersSent)
        response.set({
          'Content-Type': 'application/x-ndjson',
          'Cache-Control': 'no-transform',
          'X-Accel-Buffering': 'no',
        });
      clearTimeout(timer);
      if (response.writableEnded || response.closed) return;
      response.write(`${JSON.stringify(line)}\n`);
      // Proxies, and the client, take silence for a dead link.
      timer = setTimeout(send, REPEAT_MS, line);
    };
    try {
      uploads.checkOpen();
      const admission = await access.admit(request);
      uploads.queue.checkPlace();
      claim = access.claim(request, admission.identity, clock.now());
      const profileBytes = Number(queryOf(request).get('profileBytes'));
      const { id, manifest, addedBytes } = await bodies.receive(
        request,
        profileBytes,
        claim,
        gone.signal,
        (original) => uploads.intake.add(original, admission, send, gone.signal),
      );
      claim.stored(addedBytes);
      const isNew = addedBytes > 0;
      metrics.ended(isNew ? 'stored' : 'known');
      monitor.log('info', 'avatar uploaded', {
        id,
        identity: admission.identity,
        room: admission.admittedTo,
        isNew,
      });
      const { thumbnail, licence, report } = manifest;
      send({ stage: 'done', id, thumbnail, licence, report });
    } catch (thrown) {
      const error: unknown = closing.aborted ? closing.reason : thrown;
      if (response.closed) return metrics.ended('abandoned');
      metrics.ended(error instanceof ServerError ? 'refused' : 'failed');
      if (response.headersSent) send({ stage: 'failed', ...causeOf(error) });
      else refuse(request, response, error);
    } finally {
      claim?.release();
      clearTimeout(timer);
      closing.removeEventListener('abort', abandon);
      response.end();
    }
  }

  const router = express.Router();
  // Other paths are left to the app, which may have a folder of this name.
  router.param('id', (_request, _response, next, id: string) =>
    next(UPLOAD_ID.test(id) ? undefined : 'route'),
  );
  router.all(['/', '/limits', '/:id', '/:id/:name'], (request, response, next) => {
    // A page at any origin may read why it is refused. Its cookies go to the app's `authenticate`, as at a join.
    const isRead = ['GET', 'HEAD'].includes(request.method);
    if (!isRead) response.vary('Origin').set('Access-Control-Allow-Credentials', 'true');
    else response.removeHeader('Access-Control-Allow-Credentials');
    response.set({
      'Access-Control-Allow-Origin': (!isRead && request.headers.origin) || '*',
      'X-Content-Type-Options': 'nosniff',
    });
    if (request.method !== 'OPTIONS') return next();
    response.status(204).set({
      'Access-Control-Allow-Methods': 'POST, DELETE',
      'Access-Control-Allow-Headers': 'Authorization, Content-Type',
      'Access-Control-Max-Age': String(PREFLIGHT_SECONDS),
    });
    response.end();
  });
  router.post('/', upload);
  router.get('/limits', (_, response) => {
    response.set('Cache-Control', 'no-cache').json({ fileBytes } satisfies UploadLimits);
  });
  router.delete('/:id', async (request, response) => {
    try {
      uploads.checkOpen();
      await uploads.removals.delete(request.params.id, (await access.admit(request)).identity);
      response.status(204).end();
    } catch (error) {
      refuse(request, response, error);
    }
  });
  router.get('/:id/:name', async (request, response) => {
    const { id, name } = request.params;
    const [record, bytes] = await Promise.all([avatars.find(id), avatars.servedFile(id, name)]);
    if (!record || !bytes) {
      response
        .status(404)
        .set('Cache-Control', 'no-store')
        .type('text/plain')
        .send('There is no such avatar.\n');
      return;
    }
    // The manifest changes once, when the compressed textures are ready. Any other file is named by its content.
    const cache =
      name === UPLOAD_MANIFEST_FILE
        ? { 'Cache-Control': 'no-cache' }
        : { 'Cache-Control': FOR_GOOD, ETag: `"${name}"` };
    response.set(cache).type(TYPES[name.split('.').at(-1)!]);
    // A manifest is as large as the coarsest level, and shrinks to a third. The other files are compressed already.
    if (name === UPLOAD_MANIFEST_FILE && request.acceptsEncodings('gzip'))
      response
        .vary('Accept-Encoding')
        .set('Content-Encoding', 'gzip')
        .send(await promisify(gzip)(bytes));
    else response.send(bytes);
  });
  return router;
}

function discardBody(request: Request, mostBytes: number): void {
  let left = mostBytes;
  const timer = setTimeout(() => request.socket.destroy(), DISCARD_MS).unref();
  request.once('end', () => clearTimeout(timer));
  request.on('data', (chunk: Buffer) => {
    if ((left -= chunk.length) < 0) request.socket.destroy();
  });
}
