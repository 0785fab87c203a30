import type { Move, Role, Spectator } from '@kinroom/core';
import type { AccessOptions, ConnectionState, DataEvent, HandTouch, RoomError } from '@kinroom/solver-worker';
import type { BotAvatar } from './bot-avatar.ts';
import type { BotMember } from './bot-member.ts';

/**
 * The options of `Bot.join`: where to join, and as whom.
 * @example
 * ```ts
 * import { Bot } from 'kinroom/bot';
 *
 * const watcher = await Bot.join({ url, room: 'lobby', observer: true, reconnect: 60 });
 * ```
 */
export interface BotOptions extends AccessOptions {
  /** The server, like `http://127.0.0.1:2567`. */
  url: string;
  /** The room's name. The first join opens the room. */
  room: string;
  /** The bot's name, as others see it. It is empty if left out. */
  name?: string;
  /** Receives the room's poses with no body, and is listed as a spectator. An observer cannot perform. @default false */
  observer?: boolean;
  /** What it wears. A file is uploaded before the join. The room chooses what is left out. */
  avatar?: BotAvatar;
  /** Lets it `say` things, and has the room send it voices, as `voice` events. @default false */
  voice?: boolean;
  /** @internal Decodes nobody's poses, which is far cheaper. */
  skipsPoses?: boolean;
}

/**
 * The options of `Bot.join` for a bot in the server's own process. It needs no socket and no token.
 * @example
 * ```ts
 * import { Bot } from 'kinroom/bot';
 * import { AvatarRoom } from 'kinroom/server';
 *
 * class Pub extends AvatarRoom {
 *   override async onCreate() {
 *     const host = await Bot.join({ room: this, name: 'Host' });
 *     host.on('join', (member) => host.lookAt(member));
 *   }
 * }
 * ```
 */
export interface LocalBotOptions extends Omit<
  BotOptions,
  'url' | 'room' | 'token' | 'reconnect' | 'datagrams'
> {
  /** An open `AvatarRoom`, or with `server` a room's name. */
  room: { readonly roomId: string; readonly metadata?: { room: string } } | string;
  /** What `createServer` returned, to join or open one of its rooms. It must not be part of a cluster. */
  server?: { listen(): Promise<string> };
  /** The server's URL. It is needed only to upload a file for the bot to wear. */
  url?: string;
  /** What blocks and bans know the bot by. It is made from `guestKey`, or at random, if left out. */
  identity?: string;
  /** Whether it may moderate. @default 'member' */
  role?: Role;
  /** Keeps the room open when only such bots are left in it. @default false */
  keepRoomOpen?: boolean;
}

/** What `bot.stats` tells of its connection. */
export interface BotStats {
  /** What carries poses and voice now. */
  transport: 'datagrams' | 'websocket';
  /** The share of recent datagrams that were lost, in the worse direction. Undefined on the WebSocket. */
  loss: number | undefined;
  /** The time to the server and back: the quickest of the last dozen. */
  roundTripMs: number;
}

/** The options of a bot's `play`, `wander` and `perform`. */
export interface PerformOptions {
  /** Ends the performance after this long. */
  seconds?: number;
  /** Metres to move the whole performance by. */
  at?: readonly [x: number, y: number, z: number];
}

/** The options of a bot's `walkTo`. */
export interface WalkOptions {
  /** Metres a second, from 0.1 to 4, times the bot's scale. @default 1.1 */
  speed?: number;
  /** Stops this many metres short, facing the goal. @default 0 for a point, and 1 for a member */
  distance?: number;
  /** The way to face at the end, in radians about Y. 0 is +Z. */
  heading?: number;
}

/** 20 ms of someone's voice, as a bot hears it. */
export interface HeardPacket {
  /** One packet of mono Opus. */
  readonly bytes: Uint8Array;
  /** When its first sample was spoken, in milliseconds on the clock of `performance.timeOrigin + performance.now()`. */
  readonly time: number;
  /** Decodes it to 960 samples at 48 kHz, from -1 to 1. Ask for a member's packets in the order in which they came. */
  samples(): Promise<Float32Array>;
}

/** The events of `bot.on`, each with its listener's arguments. */
export interface BotEvents {
  /** Someone has joined. Those who came before the bot are in `bot.members` already, with no event. */
  join: [member: BotMember];
  /** Someone has left. */
  leave: [member: BotMember];
  /** Their role, microphone or voice's reach has changed, or whether they are away, muted, speaking or blocked. */
  status: [member: BotMember];
  /** A packet of someone's voice has come. It needs the `voice` option. */
  voice: [member: BotMember, packet: HeardPacket];
  /** Someone else has changed what they wear. */
  appearance: [member: BotMember];
  /** A key of someone else's data, or of `sharedData`, has been set or deleted. */
  data: [change: DataEvent<BotMember>];
  /** A key of the bot's own data has been set or deleted. */
  ownData: [key: string, value: unknown];
  /** The server has moved the bot. */
  move: [move: Move];
  /** Someone has begun or ceased to watch. */
  spectators: [spectators: Spectator[]];
  /** For a moderator, at most twice a second: what `bot.moderation.list` gives may have changed. */
  moderation: [];
  /** Two people's hands have met. If the bot is one of them, it is the first, with its own `id`. */
  touch: [touch: HandTouch<BotMember>];
  /** Those hands have parted. */
  touchEnd: [touch: HandTouch<BotMember>];
  /** The connection has dropped, come back or been lost. */
  connection: [state: ConnectionState];
  /** The connection has ended by itself, for good. */
  lost: [cause: RoomError];
}
