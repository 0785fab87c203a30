import { createRigidTransform, vec3, type Grip } from '@kinroom/core';
import type { HandPose, HandPoser } from '@kinroom/solver-worker';
import type { ObjectModel, ObjectReplica } from '@kinroom/solver-worker/objects';
import type { BaseMember } from '../avatar/base-member.ts';
import { HANDS, isInHand } from './base-host.ts';

/** Where the wearer carries things. Someone who grabs by mouse or touch must see what they hold. */
type Carrying = 'tracked' | 'atWaist' | 'inView';

/** The palms' y and z in the body's space, and the metres between them. */
const CARRIED_AT = { atWaist: [-0.25, -0.35], inView: [-0.07, -0.49] };
const USUAL_SPAN = 0.34;
const WIDEST_SPAN = 0.9;

/** The distance between the two points of an object that its hands hold. */
function spanOf(grip: Grip): number {
  const { position, rotation } = createRigidTransform();
  position.set(grip.position);
  rotation.set(grip.rotation);
  return vec3.length(vec3.transform(position, position, rotation, vec3.from(grip.second!)));
}

/** Closes the wearer's fingers round what they hold, and outside XR raises the arm to carry it. */
export class HoldingHands<Member extends BaseMember> {
  /** Undefined until its code has loaded. */
  poser: HandPoser | undefined;
  private readonly objects: ObjectModel<Member>;
  private readonly radiusOf: (object: ObjectReplica<Member>) => number;
  private readonly wearer: Member;
  private readonly reaches: (HandPose | undefined)[] = [undefined, undefined];
  /** By side, what the poser was last given, as JSON. */
  private readonly given: (string | undefined)[] = [undefined, undefined];
  private isCurrent = false;
  private carrying: Carrying = 'atWaist';

  constructor(
    objects: ObjectModel<Member>,
    radiusOf: (object: ObjectReplica<Member>) => number,
    wearer: Member,
  ) {
    this.objects = objects;
    this.radiusOf = radiusOf;
    this.wearer = wearer;
    for (const type of ['spawn', 'grab', 'release', 'remove'] as const)
      objects.on(type, () => (this.isCurrent = false));
  }

  heldBy(side: number): ObjectReplica<Member> | undefined {
    for (const object of this.objects) if (isInHand(object, HANDS[side])) return object;
    return undefined;
  }

  /** Sends a hand somewhere, in place of where it carries. With no pose it returns. */
  reach(side: number, pose?: HandPose): void {
    this.reaches[side] = pose;
    this.isCurrent = false;
  }

  update(carrying: Carrying): void {
    if (!this.poser || (this.isCurrent && carrying === this.carrying)) return;
    this.isCurrent = true;
    this.carrying = carrying;
    for (let side = 0; side < 2; side++) {
      const pose = this.poseOf(side);
      const text = JSON.stringify(pose);
      if (text !== this.given[side]) this.poser.set(HANDS[side], pose, 'holding');
      this.given[side] = text;
    }
  }

  private poseOf(side: number): HandPose | undefined {
    const object = this.heldBy(side);
    const reach = this.reaches[side];
    if (!object) return reach;
    const fingers = { grip: this.radiusOf(object) };
    if (reach || this.carrying === 'tracked') return { ...reach, fingers };
    const grip = object.placement.grip!;
    if (!grip.second && this.carrying === 'atWaist') return { gesture: 'carry', fingers };
    const span = grip.second ? Math.min(spanOf(grip) / this.wearer.scale, WIDEST_SPAN) : USUAL_SPAN;
    const [y, z] = CARRIED_AT[this.carrying];
    return { target: [(side - 0.5) * span, y, z], space: 'body', rotation: THUMB_UP[side], fingers };
  }
}

/** By side, a hand's rotation with the fingers ahead and the thumb up. */
export const THUMB_UP = [1, -1].map((sign) => [0, 0, sign * Math.SQRT1_2, Math.SQRT1_2] as const);
