import { JOIN_LOCALLY, type LocalHost } from '@kinroom/core';
import { localEnvironment, openSession, type Session, type SessionEvent } from '@kinroom/solver-worker';
import { sendFile } from '../uploader.ts';
import { isFile, plainWish, wishOf, type BotAvatar } from './bot-avatar.ts';
import type { BotOptions, LocalBotOptions } from './bot-options.ts';
import { useDatagrams } from './datagrams.ts';

export type JoinOptions = BotOptions | LocalBotOptions;
type Listener = (event: SessionEvent, session: Session) => void;

/** What errors give as a local room's address. Nothing connects to it. */
const THIS_PROCESS = 'ws://this-process';

const isLocal = (options: JoinOptions): options is LocalBotOptions =>
  typeof options.room === 'object' || (options as LocalBotOptions).server !== undefined;

type Wear = (avatar: BotAvatar) => Promise<unknown>;

/** Joins by a socket, or within this process. */
export async function openBotSession(options: JoinOptions, listener: Listener, wear: Wear): Promise<void> {
  if (isLocal(options)) return openLocally(options, listener, wear);
  const { avatar } = options;
  const appearance =
    avatar === undefined ? undefined : await wishOf(avatar, (file) => sendFile(file, options));
  const session = await openSession({ ...options, appearance }, listener);
  if (options.datagrams !== false) useDatagrams(session, console.warn);
}

export function uploadUrl(url: string | undefined): string {
  if (url === undefined) throw new Error("to upload a file, give Bot.join the server's url");
  return url;
}

async function openLocally(options: LocalBotOptions, listener: Listener, wear: Wear): Promise<void> {
  const { room, server, avatar, identity, role, keepRoomOpen } = options;
  const host = (typeof room === 'string' ? server : room) as Partial<LocalHost> | null;
  if (!host?.[JOIN_LOCALLY])
    throw new TypeError('room must be an AvatarRoom, or a name with server the result of createServer');
  const name = typeof room === 'string' ? room : (room.metadata?.room ?? room.roomId);
  const isUploaded = avatar !== undefined && isFile(avatar);
  const appearance = avatar === undefined || isUploaded ? undefined : plainWish(avatar);
  const session = await openSession(
    { ...options, url: THIS_PROCESS, room: name, appearance, reconnect: false },
    listener,
    localEnvironment(host as LocalHost, { identity, role, keepRoomOpen }),
  );
  // With no token, only a member can upload.
  if (isUploaded)
    await wear(avatar).catch(async (error: unknown) => {
      await session.close();
      throw error;
    });
}
