// The undocumented parts of Colyseus's matchmaker that kinroom's own route and cluster call.
import type { IncomingMessage } from 'node:http';
import {
  createAuthContext,
  matchMaker,
  requestFromIPC,
  subscribeIPC,
  type AuthContext,
  type IRoomCache,
  type Presence,
  type Room,
} from '@colyseus/core';

/** Colyseus's "seat reservation": what a client needs to open its socket to a room. */
export type Reservation = matchMaker.ISeatReservation;

/** Answers one matchmaking request, or calls `stock` to let Colyseus do so. */
export type MatchmakingInterceptor = (
  request: { method: string; target: string; options: unknown; context: AuthContext | undefined },
  stock: () => Promise<Reservation>,
) => Promise<Reservation>;

/** The join option that tells a new room, on whichever process, which network asked for it. A client cannot set it. */
export const NETWORK_OPTION = 'kinroom:network';

/** The network that asked for each room, unless it is exempt. */
export const openingNetworks = new WeakMap<object, string>();

/**
 * `isExempt` marks a request from this machine, which is under no limit for its address. `clientNetwork` is what a ban
 * of its address would cover.
 */
export type JoinContext = AuthContext & { isExempt?: boolean; clientNetwork?: string };

/** Does what Colyseus's `/matchmake/METHOD/TARGET` route does with a parsed body. An exempt request has no `network`. */
export function invokeMatchmaking(
  method: string,
  target: string,
  request: IncomingMessage & { body: unknown },
  ip: string,
  network: string | undefined,
  clientNetwork: string | undefined,
): Promise<Reservation> {
  const options = { ...(request.body as object), [NETWORK_OPTION]: network };
  const context: JoinContext = {
    ...authContextOf(request, ip),
    isExempt: network === undefined,
    clientNetwork,
  };
  return matchMaker.controller.invokeMethod(method, target, options, context);
}

/** What a room's `onAuth` is told of an HTTP request. */
export function authContextOf(request: IncomingMessage, ip: string): AuthContext {
  const headers = request.headers as Record<string, string>;
  return { ...createAuthContext({ headers, req: request }), ip };
}

/** Returns the function that undoes it. */
export function interceptMatchmaking(intercept: MatchmakingInterceptor): () => void {
  const { controller } = matchMaker;
  const stock = controller.invokeMethod.bind(controller);
  controller.invokeMethod = (method, target, options: unknown = {}, context) =>
    intercept({ method, target, options, context }, () => stock(method, target, options, context));
  return () => void (controller.invokeMethod = stock);
}

/** Calls the static `onAuth` of a room type, as Colyseus does before it finds a room. */
export function callOnAuth(type: string, options: unknown, context: AuthContext): Promise<unknown> {
  return (matchMaker.getRoomClass(type) as unknown as typeof Room).onAuth(context.token!, options, context);
}

/** Creates a room on this process. Colyseus's `createRoom` would choose the process itself. */
export function createLocalRoom(type: string, options: unknown): Promise<IRoomCache> {
  return matchMaker.handleCreateRoom(type, options);
}

const opening = new Map<string, Promise<IRoomCache>>();

/** The room of this name, which is opened if need be. For a server that is one process. */
export async function findOrCreateLocalRoom(type: string, room: string): Promise<Room | undefined> {
  const open = async (): Promise<IRoomCache> =>
    (await matchMaker.findOneRoomAvailable(type, { room })) ?? createLocalRoom(type, { room });
  if (!opening.has(room))
    opening.set(
      room,
      open().finally(() => opening.delete(room)),
    );
  return matchMaker.getLocalRoomById((await opening.get(room)!).roomId);
}

/** This process, as Colyseus's matchmaker knows it. */
export const localProcess = {
  get id(): string {
    return matchMaker.processId;
  },
  get publicAddress(): string | undefined {
    return matchMaker.publicAddress;
  },
  /** False before `accept`, and from the start of a shutdown. */
  get isAccepting(): boolean {
    return matchMaker.state === matchMaker.MatchMakerState.READY;
  },
  get clientCount(): number {
    return matchMaker.stats.local.ccu;
  },
  /** Starts to take rooms. `Server.listen` would do this, but would also open a port. */
  accept: (): Promise<unknown> => matchMaker.accept(),
  /** Whether a starting process first asks each other process if it is alive. */
  setHealthChecks: (isEnabled: boolean): void => matchMaker.setHealthChecksEnabled(isEnabled),
  /** Writes this process's counts to the shared statistics at once. */
  publishStats: (): void => void matchMaker.stats.persist(true),
  /** Takes a dead process out of the shared statistics. */
  removeStatsOf: (processId: string): void => void matchMaker.stats.excludeProcess(processId),
};

/** Answers the requests that other processes send to a channel with `requestFromProcess`. */
export async function answerProcesses<Request>(
  presence: Presence,
  channel: string,
  answer: (request: Request) => unknown,
): Promise<void> {
  await subscribeIPC(presence, channel, (_, [request]) => answer(request as Request));
}

export function requestFromProcess<Answer>(
  presence: Presence,
  channel: string,
  request: unknown,
  timeoutMs: number,
): Promise<Answer> {
  return requestFromIPC(presence, channel, 'seat', [request], timeoutMs);
}
