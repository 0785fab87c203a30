// Where other members are, for a bot that walks among them.
import { BODY_BONE_COUNT, Joint, Joints, Pose, vec3, type Vec3 } from '@kinroom/core';
import type { Session } from '@kinroom/solver-worker';

const pose = new Pose();
const joints = new Joints();

/** Undefined if they are not shown, or ride another platform. */
function shownPose({ members, connection }: Session, id: number, platform: number): Pose | undefined {
  const isShown = members.get(id)?.playout?.sample(connection.clock.now(), 0, pose);
  return isShown && pose.platform === platform ? pose : undefined;
}

export function hipsOf(session: Session, id: number, platform: number): Vec3 | undefined {
  return shownPose(session, id, platform) && vec3.from(pose.hips);
}

export function eyesOf(out: Vec3, session: Session, id: number, platform: number): Vec3 | undefined {
  if (!shownPose(session, id, platform)) return undefined;
  const { positions, rotations } = joints.update(pose, 0, BODY_BONE_COUNT);
  return vec3.transform(
    out,
    positions[Joint.head],
    rotations[Joint.head],
    vec3.scale(out, pose.shape.eyes, pose.scale),
  );
}

export function everyonesHips(session: Session, platform: number): Vec3[] {
  return [...session.members.keys()]
    .map((id) => hipsOf(session, id, platform))
    .filter((hips) => hips !== undefined);
}
