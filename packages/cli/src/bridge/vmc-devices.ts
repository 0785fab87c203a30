import { BODY_BONE_COUNT, Joint, quat, vec3, type Pose } from '@kinroom/core';
import { BodySolver, TrackerKind, TrackingSample, type Tracker } from '@kinroom/solver-worker';
import { BODY_QUIET_MS } from './input.ts';
import type { DeviceMessage } from './vmc-packet.ts';

const MOST_DEVICES = 32;
const WORN_BONES: number[] = [Joint.hips, Joint.leftFoot, Joint.rightFoot];
/** SlimeVR's serials, such as `human://LEFT_FOOT`, say where a tracker is worn. */
const NAMED: [RegExp, number][] = [
  [/waist|hip|pelvis/i, Joint.hips],
  [/left.?(foot|ankle)/i, Joint.leftFoot],
  [/right.?(foot|ankle)/i, Joint.rightFoot],
  [/left.?hand/i, Joint.leftHand],
  [/right.?hand/i, Joint.rightHand],
];
const WORN_ELSEWHERE = /^human:|chest|knee|elbow|shoulder/i;
/** From a controller that points along +Z to a wrist in WebXR's axes, with its palm inward. By side. */
const GRIPS = [1, -1].map((sign) => quat.fromYawPitchRoll(quat.create(), Math.PI, 0, (sign * Math.PI) / 2));

interface Device extends DeviceMessage {
  at: number;
}

/** One VMC sender's headset, controllers and trackers, solved into a body. */
export class VmcDevices {
  /** By serial. */
  private readonly devices = new Map<string, Device>();
  /** By bone: the serial of what is worn there. */
  private readonly serials = new Map<number, string>();
  private readonly solver = new BodySolver();
  private readonly sample = new TrackingSample();
  private hasRaw = false;

  /**
   * Returns whether the message is used. A sender may give each device twice: the raw form is the person's own size,
   * and the two do not mix.
   */
  hold(message: DeviceMessage, now: number): boolean {
    const { devices } = this;
    if (message.isRaw && !this.hasRaw) devices.clear();
    this.hasRaw ||= message.isRaw;
    const isUsed =
      message.isRaw === this.hasRaw && (devices.size < MOST_DEVICES || devices.has(message.serial));
    if (isUsed) devices.set(message.serial, { ...message, at: now });
    return isUsed;
  }

  /** Writes the body's shape and bones. False, with nothing written, without a headset and a hip or foot tracker. */
  write(pose: Pose, now: number): boolean {
    const { devices, serials, solver, sample } = this;
    for (const { serial, at } of devices.values()) if (now - at > BODY_QUIET_MS) devices.delete(serial);
    const head = [...devices.values()].find(({ device }) => device === 'Hmd');
    if (!head) return false;
    const worn = (bone: number): Device | undefined =>
      serials.has(bone) ? devices.get(serials.get(bone)!) : undefined;
    for (const device of devices.values()) {
      const bone = [...serials.values()].includes(device.serial) ? undefined : boneOf(device, head);
      // A place is kept through a drop-out, or a knee's tracker could take the foot's for good.
      if (bone !== undefined && !serials.has(bone)) serials.set(bone, device.serial);
    }
    if (!WORN_BONES.some(worn)) return false;

    sample.time = now;
    track(sample.head, head, quat.HALF_TURN_Y, TrackerKind.device);
    [Joint.leftHand, Joint.rightHand].forEach((bone, side) =>
      track(sample.hands[side].wrist, worn(bone), GRIPS[side], TrackerKind.device),
    );
    for (const bone of WORN_BONES) track(sample.body[bone], worn(bone), quat.IDENTITY, TrackerKind.strapped);
    const solved = solver.solve(sample);
    pose.shape = solved.shape;
    vec3.copy(pose.hips, solved.hips)[1] -= solver.floor;
    for (let bone = 0; bone < BODY_BONE_COUNT; bone++)
      quat.copy(pose.rotations[bone], solved.rotations[bone]);
    return true;
  }
}

function track(out: Tracker, device: Device | undefined, axes: Float64Array, kind: TrackerKind): void {
  out.set(device ? [...device.position, ...quat.multiply(quat.create(), device.rotation, axes)] : null, kind);
}

/** Where a device is worn: by its name, or else by where it is under a standing person's head. */
function boneOf({ device, serial, position }: Device, head: Device): number | undefined {
  const named = NAMED.find(([words]) => words.test(serial));
  if (device === 'Hmd') return undefined;
  if (named || WORN_ELSEWHERE.test(serial)) return named?.[1];
  const facing = quat.fromAxisAngle(quat.create(), vec3.Y, quat.heading(head.rotation));
  const isLeft = vec3.untransform(vec3.create(), head.position, facing, position)[0] > 0;
  if (device === 'Con') return isLeft ? Joint.leftHand : Joint.rightHand;
  const height = position[1] / head.position[1];
  if (vec3.flatDistance(position, head.position) > 0.5) return undefined;
  if (height < 0.18) return isLeft ? Joint.leftFoot : Joint.rightFoot;
  return height > 0.5 && height < 0.7 ? Joint.hips : undefined;
}
