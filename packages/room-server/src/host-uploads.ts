import type { IncomingMessage, ServerResponse } from 'node:http';
import { UPLOADS_PATH, UPLOAD_ID, systemClock, uploadIdOf } from '@kinroom/core';
import express, { type Router } from 'express';
import { Registry } from 'prom-client';
import { storeOf } from './host-saved-state.ts';
import { DEFAULT_REQUEST_SECONDS } from './http/endpoint.ts';
import { OptionError, checkedOptions, type ServerOptions } from './http/options.ts';
import { RequestGuard } from './http/request-guard.ts';
import { UploadAccess } from './http/upload-access.ts';
import type { StoreOptions } from './http/upload-options.ts';
import { uploadRoutes } from './http/upload-routes.ts';
import type { AvatarRoom } from './room/avatar-room.ts';
import { Uploads } from './uploads/uploads.ts';

/** What `hostUploads` gives. */
export interface HostedUploads<RoomClass> {
  /** The class that was given, with uploads on. Define it, or a subclass of it, as `kinroom`. */
  Room: RoomClass;
  /** Express middleware that answers under `/avatars`. Use it before any body parser. */
  routes: (request: IncomingMessage, response: ServerResponse, next: (error?: unknown) => void) => void;
  /** Removes an avatar for good. Everyone who wears it goes back to their outfit, and its file is refused after. */
  takeDownAvatar(reference: string, options?: { reason?: string }): Promise<void>;
  /** Refuses the uploads that are under way, and stops the work in the background. */
  close(): Promise<void>;
}

/**
 * Turns uploads on for your own Colyseus server. `createServer` needs only its `dataDir` option. Whoever the class
 * admits may upload, within its `limits`. Rejects if the store cannot be used.
 * @example
 * ```ts
 * import { AvatarRoom, hostUploads } from 'kinroom/server';
 *
 * const { Room, routes } = await hostUploads(AvatarRoom.configure({ secret }), { dataDir: 'data' });
 * ```
 */
export async function hostUploads<RoomClass extends typeof AvatarRoom>(
  room: RoomClass,
  options: StoreOptions & Pick<ServerOptions, 'origins' | 'trustProxy'>,
): Promise<HostedUploads<RoomClass>> {
  const checked = checkedOptions(options);
  const { limits, monitor } = room.settings;
  const guard = new RequestGuard(checked, limits.joinsPerMinute, monitor);
  const hosted = prepareUploads(room, checked, guard, new Registry());
  if (!hosted) throw new TypeError('hostUploads needs the option dataDir or s3');
  const { Room, routes, start, takeDownAvatar, close } = hosted;
  await start();
  return { Room, routes: routes as unknown as HostedUploads<RoomClass>['routes'], takeDownAvatar, close };
}

interface PreparedUploads<RoomClass> {
  Room: RoomClass;
  routes: Router;
  start: () => Promise<void>;
  takeDownAvatar: HostedUploads<RoomClass>['takeDownAvatar'];
  close: () => Promise<void>;
}

/** @internal Undefined if the options name no store. */
export function prepareUploads<RoomClass extends typeof AvatarRoom>(
  room: RoomClass,
  { dataDir, s3, approveUpload: approve, requestSeconds = DEFAULT_REQUEST_SECONDS }: ServerOptions,
  guard: RequestGuard,
  registry: Registry,
): PreparedUploads<RoomClass> | undefined {
  const store = storeOf({ dataDir, s3 });
  if (!store) return undefined;
  const { limits, monitor } = room.settings;
  const uploads = new Uploads({ store, limits, monitor, registry, clock: systemClock, approve });
  const Room = room.configure({ uploads });
  const access = new UploadAccess(Room, guard, limits);
  return {
    Room,
    routes: express.Router().use(UPLOADS_PATH, uploadRoutes(uploads, access, requestSeconds)),
    start: () =>
      uploads.start().catch((error: Error) => {
        throw new OptionError(s3 ? 's3' : 'dataDir', `cannot be used: ${error.message}`);
      }),
    async takeDownAvatar(reference, { reason } = {}) {
      const id = uploadIdOf(String(reference)) ?? '';
      if (!UPLOAD_ID.test(id)) throw new TypeError('takeDownAvatar needs the reference of an upload');
      await uploads.takeDown(id, { reason });
    },
    close: () => uploads.close(),
  };
}
