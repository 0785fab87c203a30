import { PROTOCOL_VERSION } from '@kinroom/core';
import type { Request } from 'express';
import type { Admission } from '../access/admission.ts';
import { checkSavedBans } from '../access/moderation-record.ts';
import { roomOfToken } from '../access/tokens.ts';
import { readUploadPass } from '../access/upload-passes.ts';
import { authContextOf } from '../colyseus/matchmaking.ts';
import { refusal } from '../colyseus/refusals.ts';
import type { Limits } from '../config/limits.ts';
import type { AvatarRoom } from '../room/avatar-room.ts';
import { NetworkRateLimit, networkOf } from './addresses.ts';
import type { RequestGuard } from './request-guard.ts';
import { UploadShares, type UploadClaim } from './upload-shares.ts';

const DEFAULT_ROOM = 'lobby';
const HOUR_SECONDS = 3600;

export const queryOf = ({ url }: Request): URLSearchParams => new URLSearchParams(/\?(.*)/.exec(url)?.[1]);

function authorizationOf({ headers }: Request, scheme: 'Pass' | 'Guest'): string | undefined {
  const value = new RegExp(`^${scheme} +(.+)$`, 'i').exec(headers.authorization ?? '')?.[1];
  try {
    return value && decodeURIComponent(value);
  } catch {
    throw refusal('request', 'a guest key must be percent-encoded');
  }
}

/** Who may upload and delete: those who could join, and not too often. */
export class UploadAccess {
  private readonly Room: typeof AvatarRoom;
  private readonly guard: RequestGuard;
  private readonly byIdentity: NetworkRateLimit;
  private readonly byAddress: NetworkRateLimit;
  private readonly shares: UploadShares;

  constructor(Room: typeof AvatarRoom, guard: RequestGuard, limits: Limits) {
    this.Room = Room;
    this.guard = guard;
    this.shares = new UploadShares(limits);
    this.byIdentity = new NetworkRateLimit(limits.uploadsPerHour, HOUR_SECONDS);
    this.byAddress = new NetworkRateLimit(limits.addressUploadsPerHour, HOUR_SECONDS);
  }

  /** Rejects with the refusal that a join would get. */
  async admit(request: Request): Promise<Admission> {
    const { guard } = this;
    const fault = guard.checkOrigin(request) ?? guard.checkRate(request, 'uploads');
    if (fault) throw refusal(fault.reason, fault.message);
    const pass = authorizationOf(request, 'Pass');
    if (pass) return readUploadPass(pass);
    const query = queryOf(request);
    const context = authContextOf(request, guard.addressOf(request));
    const guest = authorizationOf(request, 'Guest');
    // A guest's invitation follows their key.
    const [, key, invitation] = /^(.+) (\S+)$/s.exec(guest ?? '') ?? [];
    const isInvited = roomOfToken(invitation) !== undefined;
    if (isInvited) context.token = invitation;
    const join = {
      protocol: PROTOCOL_VERSION,
      room: query.get('room') ?? roomOfToken(context.token) ?? DEFAULT_ROOM,
      name: query.get('name'),
      guestKey: isInvited ? key : guest,
    };
    // By the room's own `onAuth`, to which an app may have added checks.
    const admission = (await this.Room.onAuth(context.token!, join, context)) as Admission | undefined;
    if (admission?.admittedTo === undefined)
      throw refusal('token', "the app's own check did not admit this client");
    await checkSavedBans(this.Room.settings, { ...admission, clientNetwork: guard.clientNetworkOf(request) });
    return admission;
  }

  /** Counts an upload until its claim is released, or throws a refusal. `now` is in milliseconds. */
  claim(request: Request, identity: string, now: number): UploadClaim {
    const { guard } = this;
    const refuseAfter = (seconds: number, who: string): void => {
      if (seconds > 0) throw refusal('rate', `too many uploads ${who}; try again in ${seconds} s`);
    };
    refuseAfter(this.byIdentity.take(identity, now), 'by one person');
    const network = guard.isExempt(request) ? undefined : networkOf(guard.addressOf(request));
    if (network !== undefined) refuseAfter(this.byAddress.take(network, now), 'from this address');
    return this.shares.claim(identity, network, now);
  }
}
