// What every input does to objects.
import { createRigidTransform, quat, vec3 } from '@kinroom/core';
import type { Member, MemberList } from '../avatar/member.ts';
import type { Bindings } from './bindings.ts';
import type { HoldingHands } from './holding-hands.ts';
import type { PageHost, PageObject, PageObjects } from './page-host.ts';
import type { GrabbingOptions } from './types.ts';

export interface GrabbingContext {
  objects: PageObjects;
  host: PageHost;
  bindings: Bindings;
  hands: HoldingHands<Member>;
  roster: MemberList;
}

export type GrabbingSettings = Required<Omit<GrabbingOptions, 'surfaces'>> &
  Pick<GrabbingOptions, 'surfaces'>;

export function checkedGrabbing(options: GrabbingOptions): GrabbingSettings {
  const {
    filter = () => true,
    handReach = 0.1,
    pointerReach = 3,
    throwKey = 'KeyF',
    throwSpeed = 6,
  } = options;
  const { surfaces } = options;
  for (const [name, value] of Object.entries({ handReach, pointerReach, throwSpeed }))
    if (!(Number.isFinite(value) && value >= 0))
      throw new RangeError(`${name} must be a number, 0 or more, not ${value}`);
  if (typeof filter !== 'function') throw new TypeError('filter must be a function');
  if (surfaces !== undefined && !Array.isArray(surfaces))
    throw new TypeError('surfaces must be an array of Object3Ds');
  return { filter, handReach, pointerReach, surfaces, throwKey, throwSpeed };
}

const before = createRigidTransform();

/** Makes a change, and eases the object from where it was. If the room refuses, the object is seen to go back. */
export function change(object: PageObject, ask: () => Promise<void>): void {
  const { view } = object;
  view.update();
  vec3.copy(before.position, view.position);
  quat.copy(before.rotation, view.rotation);
  ask().catch(() => {});
  view.blendFrom(before);
}
