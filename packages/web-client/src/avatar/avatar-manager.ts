import { DEFAULT_MAX_HEIGHT } from '@kinroom/core';
import type { MemberInfo } from '@kinroom/solver-worker';
import { Group } from 'three';
import type { RenderContext } from '../render/backend.ts';
import { Crowd } from '../render/crowd/crowd.ts';
import { createMannequin } from '../render/crowd/mannequin.ts';
import type { WorkerClient } from '../worker/worker-client.ts';
import type { Wardrobe } from '../wardrobe/wardrobe.ts';
import { AvatarLoader } from './avatar-loader.ts';
import { MemberAvatar, type AvatarServices } from './member-avatar.ts';
import { MemberState, type Member } from './member.ts';
import { PaletteRows } from './palette-rows.ts';
import { roomSkeleton } from './room-skeleton.ts';
import { WholeAvatarQuota } from './whole-avatar-quota.ts';
import type { AvatarEvents, Uploads } from './worn-upload.ts';

const DEFAULT_WHOLE_AVATARS = 4;

interface AvatarOptions extends RenderContext {
  url: string;
  hiddenAvatars?: readonly string[];
  hideUploads?: boolean;
  wholeAvatars?: number;
  lively?: boolean;
}

/** Holds the avatars of a room's members. Most are drawn with the crowd, and a few as figures of their own. */
export class AvatarManager {
  readonly crowd: Crowd;
  readonly rows: PaletteRows;
  readonly context: RenderContext;
  /** Whether blinks and gaze are made up where they are not tracked. */
  readonly hasIdleFaces: boolean;
  /** The identities of those who are shown only in their outfit, and whether all who wear an upload are. */
  readonly hidden: Set<string>;
  hidesUploads: boolean;
  /** Undefined until someone has worn one. */
  uploads: Uploads | undefined;
  private uploadsLoad: Promise<Uploads> | undefined;
  private readonly loader: AvatarLoader;
  private readonly quota: WholeAvatarQuota;
  private readonly services: AvatarServices;
  private readonly avatars: MemberAvatar[] = [];
  /** The invisible parent of members who are not drawn. It also hides whatever the app has attached to them. */
  private readonly withheld = Object.assign(new Group(), { name: 'withheld members', visible: false });
  private heightLimit = DEFAULT_MAX_HEIGHT;

  constructor(
    options: AvatarOptions,
    worker: WorkerClient,
    wardrobe: Wardrobe | undefined,
    events: AvatarEvents,
  ) {
    const { renderer, scene, camera, backend, wholeAvatars = DEFAULT_WHOLE_AVATARS, lively = true } = options;
    const skeleton = roomSkeleton(wardrobe);
    const mannequin = createMannequin(skeleton.binding, skeleton.bones);
    this.context = { renderer, scene, camera, backend };
    this.hasIdleFaces = lively;
    this.crowd = new Crowd(skeleton, backend);
    this.rows = new PaletteRows(this.crowd, worker, skeleton, lively);
    this.loader = new AvatarLoader(this.context, this.crowd, wardrobe, mannequin);
    this.quota = new WholeAvatarQuota(wholeAvatars);
    this.hidden = new Set(options.hiddenAvatars);
    this.hidesUploads = options.hideUploads ?? false;
    const { crowd, context, loader, rows } = this;
    this.services = {
      url: options.url,
      crowd,
      context,
      worker,
      loader,
      rows,
      events,
      loadUploads: () => (this.uploadsLoad ??= this.startUploads()),
      hides: ({ object, identity, appearance }) =>
        !object.firstPerson &&
        (this.hidden.has(identity) || (this.hidesUploads && Boolean(appearance.upload))),
    };
    scene.add(this.crowd, this.withheld);
  }

  /** Undefined until it has loaded. Everyone is a mannequin till then. */
  get wardrobe(): Wardrobe | undefined {
    return this.loader.wardrobe;
  }

  get maxHeight(): number {
    return this.heightLimit;
  }

  /** Takes the room's cap from a welcome. An earlier server sends none. */
  setMaxHeight(metres = DEFAULT_MAX_HEIGHT): void {
    if (metres === this.heightLimit) return;
    this.heightLimit = metres;
    for (const avatar of this.avatars) avatar.setMaxHeight(metres);
  }

  /** Loads no avatar until then, as the old wardrobe may lack what people now wear. */
  waitForWardrobe(arrival: Promise<void>): void {
    this.loader.newWardrobe = arrival;
  }

  /** Dresses everyone from a wardrobe that came after the join. It brings its own skeleton. */
  setWardrobe(wardrobe: Wardrobe): void {
    const skeleton = roomSkeleton(wardrobe);
    this.stopUploads();
    this.crowd.setSkeleton(skeleton);
    this.rows.setSkeleton(skeleton);
    this.loader.wardrobe = wardrobe;
    this.loader.mannequin = createMannequin(skeleton.binding, skeleton.bones);
    for (const avatar of this.avatars) avatar.start();
  }

  add(info: MemberInfo, isLocal: boolean): MemberState {
    const member = new MemberState(info, this.crowd.createAvatar());
    member.object.firstPerson = isLocal;
    member.maxHeight = this.heightLimit;
    this.withheld.add(member.object);
    const avatar = new MemberAvatar(member, this.services);
    this.avatars.push(avatar);
    avatar.start();
    return member;
  }

  remove(member: MemberState): void {
    const avatar = this.avatarOf(member);
    if (!avatar) return;
    this.avatars.splice(this.avatars.indexOf(avatar), 1);
    avatar.dispose();
    this.crowd.removeAvatar(member.object);
    this.rows.release(member);
  }

  /** Loads the member's `appearance`. Resolves once it shows, or else to the reason why it does not. */
  async dress(member: MemberState): Promise<Error | undefined> {
    const avatar = this.avatarOf(member);
    await avatar?.refresh();
    return avatar?.failure;
  }

  /** Makes a change to who is hidden, and shows it. */
  changeHidden(change: () => unknown): void {
    const hides = ({ member }: MemberAvatar): boolean => this.services.hides(member);
    const before = this.avatars.map(hides);
    change();
    this.avatars.forEach((avatar, at) => hides(avatar) !== before[at] && void avatar.refresh());
  }

  async showAsSkeleton(member: Member, asSkeleton: boolean): Promise<void> {
    const avatar = this.avatarOf(member);
    if (!avatar) throw new Error('the member is not in the room');
    avatar.asSkeleton = asSkeleton;
    await avatar.refresh();
  }

  /** Call once a frame, when everyone has this frame's pose. */
  update(seconds: number): void {
    const { avatars } = this;
    for (let i = 0; i < avatars.length; i++) this.updateWithheld(avatars[i].member);
    this.uploads?.update();
    this.crowd.update(this.context.camera);
    this.quota.update(avatars);
    for (let i = 0; i < avatars.length; i++) avatars[i].update(seconds);
  }

  dispose(): void {
    this.loader.dispose();
    while (this.avatars.length > 0) this.remove(this.avatars.at(-1)!.member);
    this.stopUploads();
    this.crowd.dispose();
    this.withheld.removeFromParent();
  }

  private startUploads(): Promise<Uploads> {
    const load = import('./uploads/start.ts').then(({ startUploads }) => startUploads(this.services));
    load.then(
      (uploads) => (this.uploadsLoad === load ? (this.uploads = uploads) : uploads.dispose()),
      () => this.uploadsLoad === load && (this.uploadsLoad = undefined),
    );
    return load;
  }

  /** Uploads are drawn with the crowd's palette, so they do not outlast its skeleton. */
  private stopUploads(): void {
    for (const avatar of this.avatars) avatar.dropUpload();
    this.uploads?.dispose();
    this.uploads = this.uploadsLoad = undefined;
  }

  private updateWithheld({ object, hasPose, intruding }: MemberState): void {
    const isWithheld = !hasPose || intruding;
    if (object.isWithheld === isWithheld) return;
    object.isWithheld = isWithheld;
    (isWithheld ? this.withheld : this.context.scene).add(object);
  }

  private avatarOf(member: Member): MemberAvatar | undefined {
    return this.avatars.find((avatar) => avatar.member === member);
  }
}
