import { Joint, Joints, Pose, quat, vec3, type ViewMessage } from '@kinroom/core';
import { Placement, spectatorFollower } from '@kinroom/solver-worker';
import type { Feature, BaseContext } from './feature.ts';

/** The room is told where the camera is at most this often, and only if that has changed. */
const REPORT_SECONDS = 0.25;
const HALF_TURN = quat.fromAxisAngle(quat.create(), vec3.Y, Math.PI);
const STANDING = new Pose();

const joints = new Joints();
const camera = new Placement();
const point = vec3.create();

/** Keeps `room.spectators`, and on a spectator's page follows its camera. */
export function start(context: BaseContext): Feature {
  const { topics, roster, options, emit } = context;
  topics.follow(
    'spectators',
    spectatorFollower(roster.spectators, () => emit('spectators', roster.spectators)),
  );
  return options.spectator ? new OwnCamera(context) : {};
}

class OwnCamera implements Feature {
  private readonly context: BaseContext;
  private untilReport = 0;
  private reported = '';

  constructor(context: BaseContext) {
    this.context = context;
    context.tracking.space.isLimited = false;
    context.on('connection', () => (this.reported = ''));
  }

  update(seconds: number): void {
    const { tracking, roster } = this.context;
    const { head, rig, scale, time } = tracking.sample;
    if (!head.isUsable) return;
    vec3.scale(camera.copy(head).position, head.position, scale);
    camera.compose(rig, camera);
    this.standAtCamera(roster.local.pose, scale);
    roster.local.poseTime = time;
    roster.local.place();
    roster.local.hasPose = false;
    if ((this.untilReport -= seconds) <= 0) this.report(scale);
  }

  /** So that `room.me` has joints to hear from and to measure by. Its eyes are at the camera. */
  private standAtCamera(pose: Pose, scale: number): void {
    pose.copy(STANDING).resize(scale);
    // A camera looks along -Z, and a head along +Z.
    const head = quat.multiply(pose.rotations[Joint.head], camera.rotation, HALF_TURN);
    quat.relative(head, quat.fromAxisAngle(pose.rotations[Joint.hips], vec3.Y, quat.heading(head)), head);
    const { positions } = joints.update(pose);
    vec3.lerp(point, positions[Joint.leftEye], positions[Joint.rightEye], 0.5);
    vec3.add(pose.hips, pose.hips, vec3.subtract(point, camera.position, point));
  }

  private report(scale: number): void {
    vec3.rotate(point, camera.rotation, vec3.set(point, 0, 0, -1));
    const view = [...camera.position, ...point, scale].map(
      (each) => Math.round(100 * each) / 100,
    ) as ViewMessage;
    this.untilReport = REPORT_SECONDS;
    if (view.join() === this.reported) return;
    this.reported = view.join();
    // One that is lost is sent again when the connection is back.
    this.context.topics.send('spectators', view).catch(() => {});
  }
}
