import { Group, Vector3, type Camera } from 'three';
import type { Member } from '../../avatar/member.ts';
import type { Renderer } from '../../model/renderer.ts';
import type { Room } from '../../room/room.ts';
import { isDrawn } from '../is-drawn.ts';
import { COLUMNS, ROWS, TagAtlas, type TagNote } from './atlas.ts';
import { TAG_COLOURS, type TagColours } from './colours.ts';
import { TagLayout } from './tag-layout.ts';
import { TagMesh } from './tag-mesh.ts';

const MAX_TAGS = COLUMNS * ROWS;
const REVIEW_MS = 400;
const GAP = 0.07;
/** Factors on distance that favour speakers, and those who have a tag already. */
const SPEAKER = 0.3;
const INCUMBENT = 0.8;
/** Someone counts as a speaker through a pause this long. */
const PAUSE_MS = 3000;

/** The options of `NameTags`. */
export interface NameTagOptions {
  /** The one given to `joinRoom`. */
  renderer: Renderer;
  /** Those nearest to it get the tags. */
  camera: Camera;
  /** The text of a member's tag. It is asked again every 0.4 s. @default their name, or "Guest" */
  label?: (member: Member) => string;
  /** Replaces some of the colours. */
  colours?: Partial<TagColours>;
  /** The three.js layer that they are drawn on, to keep them out of a mirror. @default 0 */
  layer?: number;
}

interface Tag {
  member: Member;
  text?: string;
  note?: TagNote;
  width: number;
  /** In the world, before any lift. */
  foot: Vector3;
  spokeAt: number;
}

const point = new Vector3();
const viewer = new Vector3();

/** In an app with no voice, nobody has a microphone, and that is not worth a note. */
function noteOn({ away, muted, microphone }: Member, hasVoice: boolean): TagNote {
  if (away) return 'away';
  if (muted || microphone === 'muted') return 'muted';
  return hasVoice && microphone === 'off' ? 'no mic' : '';
}

/**
 * Names over the nearest 16 people's heads, speakers first, in one draw call. Add it to the scene given to `joinRoom`.
 * @example
 * ```ts
 * import { NameTags } from 'kinroom/client';
 *
 * const tags = new NameTags({ renderer, camera });
 * scene.add(tags);
 * renderer.setAnimationLoop((time, xrFrame) => {
 *   room.update(time, xrFrame);
 *   tags.update(room);
 *   renderer.render(scene, camera);
 * });
 * ```
 */
export class NameTags extends Group {
  /** The camera from which no tag covers another. Change it when you draw from another. */
  camera: Camera;
  private readonly options: NameTagOptions;
  private readonly atlas: TagAtlas;
  private readonly mesh: TagMesh;
  /** By their cell in the atlas. */
  private readonly tags = Array.from<Tag | undefined>({ length: MAX_TAGS });
  private readonly layout = new TagLayout(MAX_TAGS);
  private readonly stillness = matchMedia('(prefers-reduced-motion: reduce)');
  private reviewedAt = -Infinity;

  /** Makes the tags' texture and mesh. */
  constructor(options: NameTagOptions) {
    super();
    const colours = { ...TAG_COLOURS, ...options.colours };
    this.options = options;
    this.camera = options.camera;
    this.atlas = new TagAtlas(colours);
    this.mesh = new TagMesh(options.renderer, this.atlas.texture, colours);
    this.mesh.layers.set(options.layer ?? 0);
    this.add(this.mesh);
  }

  /** Call each frame, after `room.update`. With no room it shows none. */
  update(room: Room | undefined): void {
    const { mesh, tags, layout, camera } = this;
    const members = room?.members;
    const time = performance.now();
    const { renderer } = this.options;
    const inHeadset = renderer.xr.isPresenting;
    const isReview = time - this.reviewedAt > REVIEW_MS;
    camera.getWorldPosition(viewer);
    if (isReview) {
      this.reviewedAt = time;
      this.review([...(members?.values() ?? [])].filter(isDrawn), room?.voice.enabled ?? false);
      // In mid-frame the upload would be put off, and a new tag would show the last one's name.
      if ((renderer.xr as { isMultiview?: boolean }).isMultiview) renderer.initTexture(this.atlas.texture);
    }
    const size = this.getWorldScale(point).y;
    // By the screen's lower edge, which keeps its bearing when the camera looks straight down.
    const right = point.setFromMatrixColumn(camera.matrixWorld, 0);
    const facing = inHeadset ? undefined : Math.atan2(right.z, -right.x);
    const eyeScale = inHeadset ? right.length() : 0;
    for (let cell = 0; cell < MAX_TAGS; cell++) {
      const tag = tags[cell];
      const box = layout.boxes[cell];
      box.isUsed = false;
      if (!tag || members?.get(tag.member.id) !== tag.member || !isDrawn(tag.member)) continue;
      const scale = size * tag.member.scale;
      tag.member.anchor('headTop').getWorldPosition(tag.foot).y += GAP * scale;
      box.measure(point.subVectors(tag.foot, viewer), scale, tag.width, facing);
      if (tag.member.speaking) tag.spokeAt = time;
    }
    layout.update(time, eyeScale, isReview);
    let count = 0;
    for (let cell = 0; cell < MAX_TAGS; cell++) {
      const tag = tags[cell];
      const { opacity, lift, height } = layout.boxes[cell];
      if (!tag || opacity === 0) continue;
      const { x, y, z } = this.worldToLocal(point.copy(tag.foot).setY(tag.foot.y + lift * height));
      mesh.feet.setXYZW(count, x, y, z, height);
      mesh.looks.setXYZW(count++, cell, tag.width, Number(tag.member.speaking), opacity * tag.member.opacity);
    }
    mesh.show(count, this.stillness.matches ? 0 : time / 1000, inHeadset, viewer);
  }

  /** Metres from the top of a member's head to the top of their tag, or 0 if they have none: room to leave for your own. */
  heightOver(member: Member): number {
    for (let cell = 0; cell < MAX_TAGS; cell++) {
      const { opacity, lift, height } = this.layout.boxes[cell];
      if (this.tags[cell]?.member === member) return opacity * (GAP * member.scale + (lift + 1) * height);
    }
    return 0;
  }

  /** Takes the tags out of the scene, and frees their GPU memory. */
  override dispose(): void {
    this.removeFromParent();
    for (const resource of [this.atlas.texture, this.mesh.geometry, this.mesh.material]) resource.dispose();
  }

  private review(members: Member[], hasVoice: boolean): void {
    const { tags, layout } = this;
    const { label = ({ name }: Member) => name.trim() || 'Guest' } = this.options;
    const tagged = new Map(tags.map((tag) => [tag?.member, tag]));
    const eyes = this.worldToLocal(point.copy(viewer));
    const isSpeaker = (member: Member): boolean =>
      member.speaking || this.reviewedAt < (tagged.get(member)?.spokeAt ?? -Infinity) + PAUSE_MS;
    const farness = (member: Member): number =>
      (member.object.position.distanceTo(eyes) / member.scale) *
      (isSpeaker(member) ? SPEAKER : 1) *
      (tagged.has(member) ? INCUMBENT : 1);
    const chosen = new Set(members.sort((a, b) => farness(a) - farness(b)).slice(0, MAX_TAGS));
    tags.forEach((tag, cell) => {
      if (!tag || chosen.delete(tag.member)) return;
      tags[cell] = undefined;
      layout.boxes[cell].reset();
    });
    for (const member of chosen)
      tags[tags.indexOf(undefined)] = { member, width: 0, foot: new Vector3(), spokeAt: -Infinity };
    tags.forEach((tag, cell) => {
      if (!tag) return;
      const box = layout.boxes[cell];
      box.rank = farness(tag.member) * (box.isShown ? INCUMBENT : 1);
      const text = label(tag.member);
      const note = noteOn(tag.member, hasVoice);
      if (tag.text !== text || tag.note !== note)
        Object.assign(tag, { text, note, width: this.atlas.write(cell, text, note) });
    });
  }
}
