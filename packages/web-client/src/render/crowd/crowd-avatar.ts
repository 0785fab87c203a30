import { Color, Group, type BufferGeometry, type Material, type Mesh } from 'three';
import type { PartDraws } from './part-draws.ts';

/** One part on one avatar. */
export class WornPart {
  readonly draws: PartDraws;
  readonly tint: Color;
  level = 0;

  constructor(draws: PartDraws, tint: string | undefined) {
    this.draws = draws;
    this.tint = new Color(tint ?? 0xffffff);
  }
}

/**
 * One person of a crowd, at their hips. The crowd draws them by this object's `position`, `quaternion`, even
 * `scale` and `visible`, which it takes to be in the space of the crowd's parent.
 */
export class CrowdAvatar extends Group {
  /** In the palette. An uploaded avatar's may run on into the next rows. */
  row: number;
  /** True for the local member, whose head shows only in shadows and to cameras with `OWN_HEAD_LAYER`. */
  firstPerson = false;
  /** Not drawn, whatever `visible` says, which is the app's to set. */
  isWithheld = false;
  /** As `Member` has them. */
  readonly tint = new Color();
  opacity = 1;
  /** `member.mesh`, once the app has asked for it. */
  standIn: Mesh<BufferGeometry, Material> | undefined;
  worn: readonly WornPart[] = [];
  /** How far the worn parts stand out from their bones, in the rig's units. */
  reach = 0;
  /** Whether no worn part has a shape that opens the mouth. */
  needsJaw = false;
  /** Metres from the camera, divided by their scale: what counts is how large they look. */
  distance = 0;
  /** The level of detail for that distance. The budget may give a coarser one. */
  wantedLevel = 0;
  inView = true;
  /** False for someone hidden, undressed or beyond the triangle budget. */
  isDrawn = false;
  /** `isShown`, and whether `opacity` was under 1, when the levels were last chosen. */
  wasShown = false;
  wasFaded = false;

  constructor(row: number) {
    super();
    this.row = row;
  }

  get isShown(): boolean {
    return this.visible && !this.isWithheld && this.opacity > 0;
  }
}
