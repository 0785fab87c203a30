import {
  TokenBucket,
  UPLOAD_ID,
  WardrobeError,
  checkAppearance,
  readAppearance,
  writeAppearance,
  type Appearance,
  type AppearanceWish,
  type Manifest,
  type WearReply,
} from '@kinroom/core';
import { refusal } from '../colyseus/refusals.ts';
import type { ResolvedWardrobe } from '../config/room-settings.ts';
import { lacksUploadText, type RoomUploads } from '../config/room-uploads.ts';
import type { MemberSchema } from '../participants/roster.ts';

/** A member's rate limit on changes of appearance. Each goes to everyone, and may make them download. */
const SWAP_BURST = 10;
const SWAPS_A_SECOND = 2;

/** Checks members' appearances against the room's wardrobe, and limits how often they change. */
export class AppearancePolicy {
  readonly offer: ResolvedWardrobe['offer'];
  private readonly manifest: Manifest;
  private readonly uploads: RoomUploads | undefined;
  private readonly swapLimits = new WeakMap<MemberSchema, TokenBucket>();

  constructor({ manifest, offer }: ResolvedWardrobe, uploads?: RoomUploads) {
    this.uploads = uploads;
    this.manifest = manifest;
    this.offer = offer;
  }

  /** The appearance of a member who is joining. Throws a refusal that names what is wrong. */
  admit(requested: unknown, id: number): Appearance {
    const reply = this.check(requested, id);
    if ('refusal' in reply) throw refusal('request', reply.refusal);
    // It may have gone since the client was admitted.
    if (reply.appearance.upload) this.uploads?.verify(reply.appearance.upload);
    return reply.appearance;
  }

  /** Handles a member's request to change appearance. `now` is in milliseconds. */
  async swap(member: MemberSchema | undefined, requested: unknown, now: number): Promise<WearReply> {
    if (!member) return { refusal: 'an observer wears nothing' };
    const swaps = this.swapLimits.get(member) ?? new TokenBucket(SWAP_BURST, SWAPS_A_SECOND);
    this.swapLimits.set(member, swaps);
    if (!swaps.take(now)) return { refusal: `too many swaps: ${swaps.limit}` };
    const id = (requested as AppearanceWish | undefined)?.upload;
    const fault = typeof id === 'string' && UPLOAD_ID.test(id) && (await this.faultOfUpload(id));
    if (fault) return { refusal: fault };
    const reply = this.check(requested, member.id, this.appearanceOf(member));
    if ('refusal' in reply) swaps.refund();
    else member.appearance = this.textOf(reply.appearance);
    // A removal during the lookup found nobody to take it off.
    if (typeof id === 'string' && !('refusal' in reply)) this.uploads?.verify(id);
    return reply;
  }

  appearanceOf(member: MemberSchema): Appearance {
    return readAppearance(member.appearance, this.offer.choices);
  }

  /** Sends a member who wears this upload back to their outfit. */
  takeOff(member: MemberSchema, id: string): void {
    const { upload, ...outfit } = this.appearanceOf(member);
    if (upload === id) member.appearance = this.textOf(outfit);
  }

  /** An appearance as the text that the roster holds. */
  textOf(appearance: Appearance): string {
    return writeAppearance(appearance, this.offer.choices);
  }

  private async faultOfUpload(id: string): Promise<string | undefined> {
    try {
      return (await this.uploads?.has(id)) === false ? lacksUploadText(id) : undefined;
    } catch (error) {
      return (error as Error).message;
    }
  }

  private check(requested: unknown, seed: number, current?: Appearance): WearReply {
    try {
      const { origins } = this.offer.wardrobe;
      const options = { seed, origins, uploads: this.uploads !== undefined, current };
      return { appearance: checkAppearance(this.manifest, requested ?? {}, options) };
    } catch (error) {
      if (error instanceof WardrobeError) return { refusal: error.message };
      throw error;
    }
  }
}
