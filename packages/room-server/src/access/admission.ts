// Authentication. It runs before a room is found or made, on whichever process the client asked.
import { randomUUID } from 'node:crypto';
import { ServerError, type AuthContext, type Client } from '@colyseus/core';
import {
  TimeoutError,
  UPLOAD_ID,
  refusalReason,
  withTimeout,
  type JoinRequest,
  type LocalAccess,
} from '@kinroom/core';
import type { JoinContext } from '../colyseus/matchmaking.ts';
import { refusal, reportRefusal } from '../colyseus/refusals.ts';
import { logWithinRate } from '../config/monitor.ts';
import {
  admitsAnyone,
  type AuthRequest,
  type Credentials,
  type ResolvedSettings,
} from '../config/room-settings.ts';
import { lacksUploadText } from '../config/room-uploads.ts';
import { checkStoredBan } from './bans.ts';
import { credentialsFault, hashedIdentity } from './credentials.ts';
import { isInvitation } from './invitations.ts';
import { checkJoinRequest } from './join-request.ts';
import { isLivePass, passHolder } from './rejoin-passes.ts';
import { readToken } from './tokens.ts';

/** The timeout of the app's `authenticate`. A client waits ten seconds for the whole join. */
const AUTHENTICATE_SECONDS = 5;
const NOT_ADMITTED = "the app's own check did not admit this client";

/** What Colyseus carries from the match-making process to the room, as `client.auth`. */
export interface Admission extends Required<Credentials> {
  admittedTo: string;
  /** Whom their rejoin passes are for, if they get any. */
  passHolder?: string;
  /** Whether they came from this machine. */
  isExempt?: boolean;
  /** Whether they are a client in this process. */
  isLocal?: boolean;
  /** What a ban of their address would cover, if the server can tell. */
  clientNetwork?: string;
  /** Whether their identity comes from a key of their own making. */
  isGuest?: boolean;
}

/** Empty for a client whose reservation the app's own code made. */
export const admissionOfClient = ({ auth }: Client): Partial<Admission> => (auth ?? {}) as Partial<Admission>;

export async function admit(
  settings: ResolvedSettings,
  options: unknown,
  context: JoinContext,
): Promise<Admission> {
  try {
    const request = checkJoinRequest(options, settings.limits.nameLength);
    const vouched = await identify(settings, request, context);
    const credentials = vouched ?? guestCredentials(request);
    await checkStoredBan(request.room, credentials.identity);
    await checkUpload(settings, request);
    const holder = passHolderOf(settings, request, context);
    return {
      ...admissionOf(credentials, request),
      ...(holder && { passHolder: holder }),
      ...(context.isExempt && { isExempt: true }),
      ...(context.clientNetwork && { clientNetwork: context.clientNetwork }),
      ...(!vouched && { isGuest: true }),
    };
  } catch (error) {
    reportRefusal(settings.monitor, error);
    throw error;
  }
}

/** For a client in this process, whose credentials the server's own code gives. Bans still hold. */
export async function admitLocally(
  settings: ResolvedSettings,
  request: JoinRequest,
  { identity, role }: LocalAccess,
): Promise<Admission> {
  const credentials = { identity: identity ?? hashedIdentity('bot', request.guestKey ?? randomUUID()), role };
  const fault = credentialsFault(credentials, settings.limits.nameLength);
  if (fault) throw refusal('request', fault);
  await checkStoredBan(request.room, credentials.identity);
  await checkUpload(settings, request);
  return { ...admissionOf(credentials, request), isExempt: true, isLocal: true };
}

/**
 * Checks, in the room, that `admit` passed this client for this room. Colyseus has ways to make a reservation that
 * skip `admit`, or that lead to another room.
 */
export function checkAdmission(
  settings: ResolvedSettings,
  auth: unknown,
  request: JoinRequest,
  room: string,
): Admission {
  let admission = auth as Admission | undefined;
  if (admission?.admittedTo === undefined) {
    if (settings.secret !== undefined || settings.authenticate)
      throw refusal(
        'token',
        'the reservation was made with no check: a static onAuth must return the result of super.onAuth, and a join by server code must pass an auth context',
      );
    admission = admissionOf(guestCredentials(request), request);
  }
  if (admission.admittedTo !== room) throw refusal('token', 'the join is for another room');
  return admission;
}

/** The room checks the rest of an appearance, but cannot wait for the store. */
async function checkUpload(
  { uploads }: ResolvedSettings,
  { appearance, observer }: JoinRequest,
): Promise<void> {
  const id = appearance?.upload;
  if (!uploads || observer || typeof id !== 'string' || !UPLOAD_ID.test(id)) return;
  if (!(await uploads.has(id))) throw refusal('request', lacksUploadText(id));
}

function admissionOf({ identity, name, role = 'member' }: Credentials, request: JoinRequest): Admission {
  return { identity, name: name ?? request.name, role, admittedTo: request.room };
}

function guestCredentials({ guestKey, seatKey }: JoinRequest): Credentials {
  return { identity: hashedIdentity('guest', guestKey ?? seatKey ?? randomUUID()) };
}

function passHolderOf(
  { secret, limits }: ResolvedSettings,
  { seatKey, guestKey }: JoinRequest,
  { token }: AuthContext,
): string | undefined {
  // With an invitation, another guest key is another person.
  return secret !== undefined && limits.rejoinSeconds > 0 && token && seatKey
    ? passHolder(guestKey ? `${token} ${guestKey}` : token, seatKey)
    : undefined;
}

function hasLivePass(settings: ResolvedSettings, request: JoinRequest, context: AuthContext): boolean {
  const [pass, holder] = [request.rejoinPass, passHolderOf(settings, request, context)];
  return (
    !!pass &&
    !!holder &&
    isLivePass(pass, settings.secret!, holder, settings.limits.rejoinSeconds, Date.now())
  );
}

/** Undefined for a guest who is admitted. */
async function identify(
  settings: ResolvedSettings,
  request: JoinRequest,
  context: AuthContext,
): Promise<Credentials | undefined> {
  const { secret, limits } = settings;
  const { room, name } = request;
  const token = context.token || undefined;
  if (admitsAnyone(settings) && (secret === undefined || !token)) return undefined;
  if (secret === undefined)
    return askApp(settings, { token, room, name, headers: context.headers ?? new Headers() });
  const credentials = await readToken(
    token,
    secret,
    room,
    limits.nameLength,
    hasLivePass(settings, request, context),
  );
  return isInvitation(token!) ? undefined : credentials;
}

/** Calls the app's `authenticate`. Only a `ServerError` reaches the client; any other failure is logged. */
async function askApp(settings: ResolvedSettings, request: AuthRequest): Promise<Credentials> {
  const { token, room } = request;
  const logFailure = (cause: string): void =>
    logWithinRate(settings.monitor, 'error', 'authenticate failed', {
      room,
      cause: token ? cause.replaceAll(token, '[token]') : cause,
    });
  let answer;
  try {
    answer = await withTimeout(settings.authenticate!(request), 1000 * AUTHENTICATE_SECONDS);
  } catch (error) {
    if (error instanceof TimeoutError) {
      logFailure(`no answer in ${AUTHENTICATE_SECONDS} s`);
      throw refusal('unavailable', `the app's own check gave no answer in ${AUTHENTICATE_SECONDS} s`);
    }
    if (error instanceof ServerError) throw refusal(refusalReason(error.code) ?? 'token', error.message);
    logFailure(String(error));
    throw refusal('token', NOT_ADMITTED);
  }
  const fault = answer && credentialsFault(answer, settings.limits.nameLength);
  if (fault) logFailure(`its ${fault}`);
  if (!answer || fault) throw refusal('token', NOT_ADMITTED);
  return answer;
}
