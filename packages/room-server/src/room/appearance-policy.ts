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
import { Departed } from '../directing/departed.ts';
import { DressLocks } from '../directing/dress-locks.ts';
import { splitTints } from '../directing/free-tints.ts';
import type { Participant } from '../participants/participant.ts';
import type { MemberSchema } from '../participants/roster.ts';

/** A member's rate limit on changes of appearance. Each goes to everyone, and may make them download. */
const SWAP_BURST = 10;
const SWAPS_A_SECOND = 2;

/** Checks members' appearances against the room's wardrobe, and the server's locks, and limits how often they change. */
export class AppearancePolicy {
  readonly offer: ResolvedWardrobe['offer'];
  private readonly manifest: Manifest;
  private readonly uploads: RoomUploads | undefined;
  private readonly swapLimits = new WeakMap<MemberSchema, TokenBucket>();
  /** Of those whom the server has dressed. */
  private readonly locks = new WeakMap<MemberSchema, DressLocks>();
  private readonly departed = new Departed<{ locks: DressLocks; appearance: Appearance }>();
  /** Those whose own change has not gone out in the roster yet. */
  private readonly unpatched = new Set<MemberSchema>();
  private readonly broadcastPatch: () => void;

  constructor({ manifest, offer }: ResolvedWardrobe, uploads?: RoomUploads, broadcastPatch = (): void => {}) {
    this.broadcastPatch = broadcastPatch;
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
    const current = this.appearanceOf(member);
    let reply = this.check(requested, member.id, current);
    const locked = 'appearance' in reply && this.locks.get(member)?.refusalOf(current, reply.appearance);
    if (locked) reply = { refusal: locked };
    if ('refusal' in reply) swaps.refund();
    else this.write(member, reply.appearance);
    this.unpatched.add(member);
    // A removal during the lookup found nobody to take it off.
    if (typeof id === 'string' && !('refusal' in reply)) this.uploads?.verify(id);
    return reply;
  }

  /** The server's own change, under no lock or rate limit. Throws for what the wardrobe does not have. */
  dress(member: MemberSchema, wish: AppearanceWish, lock?: boolean): void {
    const current = this.appearanceOf(member);
    // `checkAppearance` takes any colour that is worn already.
    const reply = this.check(wish, member.id, { ...current, tints: { ...current.tints, ...wish?.tints } });
    if ('refusal' in reply) throw new WardrobeError(reply.refusal);
    // If this undid their own change within one tick, they would see none in the roster, and go on showing theirs.
    if (this.unpatched.has(member)) this.patch();
    this.write(member, reply.appearance);
    if (wish?.upload) this.uploads?.verify(wish.upload);
    if (!this.locks.has(member)) this.locks.set(member, new DressLocks());
    if (lock !== undefined) this.locks.get(member)!.set(wish, lock);
  }

  unlock(member: MemberSchema): void {
    this.locks.get(member)?.clear();
  }

  /** Gives someone who comes back what was locked on them, and the colours that they could not ask for. */
  add(participant: Participant, requested: AppearanceWish | undefined): void {
    const { member } = participant;
    const kept = member && this.departed.take(participant);
    if (!kept) return;
    const { appearance, locks } = kept;
    const free = Object.entries(splitTints(appearance, this.manifest).free);
    const wish = locks.wishFrom(appearance);
    const unasked = Object.fromEntries(free.filter(([name]) => !requested?.tints?.[name]));
    this.locks.set(member, locks);
    this.dress(member, { ...wish, tints: { ...unasked, ...wish.tints } });
  }

  remove(participant: Participant): void {
    const { member } = participant;
    const locks = member && this.locks.get(member);
    if (locks) this.departed.keep(participant, { locks, appearance: this.appearanceOf(member) });
  }

  /** Sends the roster's changes. */
  patch(): void {
    this.unpatched.clear();
    this.broadcastPatch();
  }

  /** What a member is told that they wear. A client of the first release would ask for a free tint when it rejoins. */
  ownAppearance({ member, followsTopics }: Participant): Appearance {
    return readAppearance(member!.appearance, this.offer.choices, followsTopics ? member!.tints : undefined);
  }

  appearanceOf(member: MemberSchema): Appearance {
    return readAppearance(member.appearance, this.offer.choices, member.tints);
  }

  /** Sends a member who wears this upload back to their outfit. */
  takeOff(member: MemberSchema, id: string): void {
    const { upload, ...outfit } = this.appearanceOf(member);
    if (upload === id) this.write(member, outfit);
  }

  /** An appearance as the text that the roster holds. */
  textOf(appearance: Appearance): string {
    return writeAppearance(appearance, this.offer.choices);
  }

  private write(member: MemberSchema, appearance: Appearance): void {
    const { offered, free } = splitTints(appearance, this.manifest);
    member.appearance = this.textOf(offered);
    if (Object.keys(free).length > 0) member.tints = JSON.stringify(free);
    else if (member.tints) member.tints = '';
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
