// The feature behind the `touch` and `touchEnd` events.
import { TouchDetector } from '@kinroom/solver-worker';
import { Vector3 } from 'three';
import type { Member, MemberState } from '../avatar/member.ts';
import type { Feature, FeatureContext } from './feature.ts';

const GRIPS = ['leftGrip', 'rightGrip'] as const;

const point = new Vector3();

export function start({ roster, tracking, emit, hasListeners }: FeatureContext): Feature {
  const detector = new TouchDetector<Member>({
    emit,
    readHand(out, member, side) {
      const { object } = member;
      point.copy(member.anchor(GRIPS[side]).position).multiply(object.scale);
      point.applyQuaternion(object.quaternion).add(object.position).toArray(out);
    },
  });
  const add = (member: MemberState): void => {
    if (member.hasPose && !member.intruding) detector.add(member, member.pose.hips, member.scale);
  };
  let lastTime = 0;
  return {
    update() {
      if (hasListeners('touch') || hasListeners('touchEnd')) {
        add(roster.local);
        roster.remote.forEach(add);
      }
      // A feature's own `seconds` are capped, which would make hands seem fast after a long frame.
      const { time } = tracking.sample;
      detector.update((time - lastTime) / 1000);
      lastTime = time;
    },
  };
}
