import { NameTags, type AvatarWish, type Member, type Room } from '@kinroom/web-client';
import { Visit } from '../visit.ts';
import type { SceneEntity } from './aframe-types.ts';
import { CameraRig } from './camera-rig.ts';
import { emit, report } from './scene-events.ts';

/** The properties of the `kinroom` component. */
export interface SceneRoomData {
  url: string;
  room: string;
  name: string;
  token: string | (() => string | Promise<string>);
  guestKey: string;
  avatar: AvatarWish;
  spectator: boolean;
  voice: boolean;
  microphone: boolean;
  muted: boolean;
  nameTags: boolean;
  personalSpace: number;
  workerUrl: string;
}

function readAvatar(avatar: AvatarWish): AvatarWish | undefined {
  if (typeof avatar !== 'string' || !avatar.startsWith('{')) return avatar || undefined;
  try {
    return JSON.parse(avatar) as AvatarWish;
  } catch (cause) {
    throw new SyntaxError(`kinroom's avatar is not valid JSON: ${(cause as Error).message}`, { cause });
  }
}

/** Keeps an A-Frame scene in the room that its `kinroom` component names. */
export class SceneRoom {
  room: Room | undefined;
  private readonly sceneEl: SceneEntity;
  private readonly visit: Visit;
  private data: SceneRoomData | undefined;
  private rig: CameraRig | undefined;
  private tags: NameTags | undefined;
  /** Those whom a `kinroom-join` event has told of. */
  private readonly known = new Set<Member>();

  constructor(sceneEl: SceneEntity) {
    this.sceneEl = sceneEl;
    this.visit = new Visit(
      () => this.handleChange(),
      (error) => report(sceneEl, error),
    );
  }

  /** With no data, it leaves. */
  set(data: SceneRoomData | undefined): void {
    const { sceneEl, data: before } = this;
    const { renderer, camera, object3D: scene } = sceneEl;
    this.data = data && { ...data };
    if (!data) {
      this.visit.set(undefined);
      // After the room has let go of it.
      return void setTimeout(() => this.data ?? this.disposeRig());
    }
    if (this.rig?.head !== camera.el) this.disposeRig();
    this.rig ??= new CameraRig(camera.el);
    let avatar: AvatarWish | undefined;
    try {
      avatar = readAvatar(data.avatar);
    } catch (error) {
      report(sceneEl, error as Error);
    }
    this.visit.set({
      // That is the page's origin too, unless the script comes from a room server.
      url: data.url || new URL(import.meta.url).origin,
      room: data.room,
      name: data.name,
      token: data.token || undefined,
      guestKey: data.guestKey || undefined,
      workerUrl: data.workerUrl || undefined,
      spectator: data.spectator,
      voice: data.voice,
      personalSpace: data.personalSpace,
      avatar,
      renderer,
      scene,
      camera,
      playerRig: this.rig.object,
      desktopControls: false,
    });
    this.applySwitches(before);
  }

  update(): void {
    this.room?.update(undefined, this.sceneEl.frame);
    this.tags?.update(this.room);
  }

  private disposeRig(): void {
    this.rig?.dispose();
    this.rig = undefined;
  }

  private handleChange(): void {
    const { room, status } = this.visit;
    const isNew = room !== this.room;
    if (isNew) {
      for (const member of this.known) this.tell('leave', member);
      this.room = room;
      this.applySwitches(undefined);
    }
    emit(this.sceneEl, 'kinroom-connection', { status, room });
    if (!isNew || !room) return;
    for (const type of ['join', 'leave'] as const) room.on(type, (member) => this.tell(type, member));
    for (const type of ['status', 'seat', 'data'] as const)
      room.on(type, (value) => emit(this.sceneEl, `kinroom-${type}`, value));
    for (const member of room.members.values()) this.tell('join', member);
  }

  private tell(type: 'join' | 'leave', member: Member): void {
    if (type === 'join') this.known.add(member);
    else if (!this.known.delete(member)) return;
    emit(this.sceneEl, `kinroom-${type}`, member);
  }

  /** Only what has changed is set, so that an app's own calls to the room stand. */
  private applySwitches(before: SceneRoomData | undefined): void {
    const { room, data, sceneEl } = this;
    if (!room || !data?.nameTags) {
      this.tags?.removeFromParent().dispose();
      this.tags = undefined;
    } else if (!this.tags) {
      this.tags = new NameTags({ renderer: sceneEl.renderer, camera: sceneEl.camera });
      sceneEl.object3D.add(this.tags);
    }
    if (!room || !data || room.isSpectator) return;
    if (data.muted !== before?.muted) room.microphone.muted = data.muted;
    const isOn = data.voice && data.microphone;
    if (isOn !== (before?.voice && before.microphone)) room.share.microphone = isOn;
  }
}
