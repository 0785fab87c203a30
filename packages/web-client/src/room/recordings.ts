import { Joint, Pose, quat } from '@kinroom/core';
import type { AvatarManager } from '../avatar/avatar-manager.ts';
import type { Member, MemberList } from '../avatar/member.ts';
import type { FeatureContext } from './feature.ts';
import type { Pins } from './pins.ts';
import type { RecordingWriter } from '../input/recordings/kin-file.ts';
import type { Replay, ReplayOptions } from './replay.ts';
import type { Take } from '../input/recordings/take.ts';

/**
 * A recording of one member, which `room.record` starts.
 * @example
 * ```ts
 * const recording = await room.record(room.me);
 * button.onclick = async () => {
 *   const take = await recording.stop();
 *   await room.replay(take, { position: { x: 2, y: 0, z: 0 }, loop: true });
 * };
 * ```
 */
export interface Recording {
  /** Who is being recorded. */
  readonly member: Member;
  /** How much has been recorded. */
  readonly seconds: number;
  /** The .kin file, once it is stopped or full, or either of you has left. Rejects if no pose was ever seen. */
  readonly bytes: Promise<Uint8Array<ArrayBuffer>>;
  /** Ends the recording, and returns `bytes`. */
  stop(): Promise<Uint8Array<ArrayBuffer>>;
}

interface RecordingsOptions {
  roster: MemberList;
  url: string;
  avatars: AvatarManager;
  pins: Pins;
}

export function start({ roster, avatars, pins, options, on }: FeatureContext): Recordings {
  const recordings = new Recordings({ roster, avatars, pins, url: options.url });
  on('leave', recordings.handleLeave);
  return recordings;
}

/** A room's recordings and replays. */
export class Recordings {
  private readonly options: RecordingsOptions;
  private readonly recordings = new Map<Recording, RecordingWriter>();
  private readonly replays = new Set<Replay>();
  private isDisposed = false;

  constructor(options: RecordingsOptions) {
    this.options = options;
  }

  async record(member: Member): Promise<Recording> {
    const { RecordingWriter } = await import('../input/recordings/kin-file.ts');
    if (this.isDisposed || !this.isHere(member)) throw new Error('the member is not in the room');
    const unpin = this.options.pins.hold(member);
    const writer = new RecordingWriter(member.name);
    let finish = (): void => {};
    const bytes = new Promise<Uint8Array<ArrayBuffer>>((resolve, reject) => {
      finish = () => {
        const file = writer.bytes();
        if (file) resolve(file);
        else reject(new Error('nothing was recorded: no pose of the member was seen'));
      };
    });
    // Keeps a rejection from being unhandled if the member leaves before the app awaits it.
    bytes.catch(() => {});
    const recording: Recording = {
      member,
      bytes,
      get seconds() {
        return writer.seconds;
      },
      stop: () => {
        if (!this.recordings.delete(recording)) return bytes;
        finish();
        if (!this.isDisposed) unpin();
        return bytes;
      },
    };
    this.recordings.set(recording, writer);
    return recording;
  }

  async replay(take: Take, { avatar, position, heading, loop = false }: ReplayOptions): Promise<Replay> {
    const { roster, url, avatars } = this.options;
    const { wardrobe, context, hasIdleFaces: lively } = avatars;
    if (!wardrobe) throw new Error('the room has no wardrobe');
    if (![position?.x, position?.y, position?.z].every(Number.isFinite) && position !== undefined)
      throw new TypeError("a replay's position must have the numbers x, y and z");
    if (!Number.isFinite(heading ?? 0)) throw new TypeError("a replay's heading must be a number of radians");
    const { Replay, figureFor, motionOf } = await import('./replay.ts');
    const motion = await motionOf(take);
    const figure = await figureFor(wardrobe, avatar, roster.local.appearance, url, context);
    if (!this.isDisposed) await context.backend.compile(figure, context);
    if (this.isDisposed) {
      figure.dispose();
      throw new Error('the room has been left');
    }
    const { hips, rotations } = motion.frame(0, new Pose());
    figure.position.copy(position ?? { x: hips[0], y: 0, z: hips[2] });
    figure.rotation.y = heading ?? quat.heading(rotations[Joint.hips]);
    figure.maxHeight = avatars.maxHeight;
    const replay = new Replay(motion, figure, loop, lively, (stopped) => this.replays.delete(stopped));
    context.scene.add(figure);
    this.replays.add(replay);
    return replay;
  }

  /** Call once everyone has this frame's pose. */
  update(seconds: number): void {
    if (this.recordings.size > 0) this.recordings.forEach(this.recordFrame);
    if (this.replays.size === 0) return;
    const { maxHeight } = this.options.avatars;
    for (const replay of this.replays) {
      if (replay.figure.maxHeight !== maxHeight) replay.figure.maxHeight = maxHeight;
      replay.update(seconds);
    }
  }

  /** Ends the recordings of someone who has left. */
  readonly handleLeave = (member: Member): void => {
    for (const recording of this.recordings.keys()) if (recording.member === member) void recording.stop();
  };

  dispose(): void {
    this.isDisposed = true;
    for (const recording of this.recordings.keys()) void recording.stop();
    for (const replay of this.replays) replay.stop();
  }

  private readonly recordFrame = (writer: RecordingWriter, recording: Recording): void => {
    const { hasPose, pose, poseTime } = recording.member;
    if (hasPose) writer.add(pose, poseTime);
    if (writer.isFull) void recording.stop();
  };

  private isHere(member: Member | undefined): boolean {
    const { local, remote } = this.options.roster;
    return member !== undefined && (member === local || remote.get(member.id) === member);
  }
}
