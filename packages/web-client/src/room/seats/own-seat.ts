import {
  DEFAULT_SHAPE,
  checkedSeat,
  clamp,
  vec3,
  type Seat,
  type SeatOptions,
  type Vec3,
} from '@kinroom/core';
import {
  Placement,
  SeatSample,
  SeatedView,
  TrackerKind,
  placeSeat,
  type BodySettings,
  type SeatsModel,
  type Sitter,
} from '@kinroom/solver-worker';
import { Matrix4, Quaternion, Vector3, type Object3D } from 'three';
import type { BodyOptions } from '../../input/body-options.ts';
import type { FeatureContext } from '../feature.ts';

/** Where to stand up, as turns from the seat's front: the first that is free. */
const EXIT_ANGLES = [0, 0.9, -0.9, 1.6, -1.6, Math.PI];
/** Metres from the seat to a spot beside or behind it, and the room that another person takes. */
const BESIDE = 0.7;
const PERSON_RADIUS = 0.4;
/** A spot that `collide` moves by less than this only brushes the furniture. */
const NUDGE = 0.15;

const WALKING_KEYS = ['KeyW', 'KeyA', 'KeyS', 'KeyD', 'ArrowUp', 'ArrowDown'];

const seatInRoom = new Placement();
const onPlatform = new Placement();
const rig = new Placement();
const rigBefore = new Placement();
const exit = vec3.create();
const point = vec3.create();
const matrix = new Matrix4();
const position = new Vector3();
const rotation = new Quaternion();

/** The wearer on their seat: moves the player rig, or else the camera, and tells the solver through the sample. */
export class OwnSeat {
  private readonly context: FeatureContext;
  private readonly model: SeatsModel;
  private readonly body: BodyOptions & { settings: BodySettings };
  private readonly view = new SeatedView();
  private readonly sample: SeatSample;
  private readonly sitter: Sitter = {
    mover: new Placement(),
    eyes: new Placement(),
    isHeadset: false,
    eyeHeight: DEFAULT_SHAPE.eyeHeight,
    shape: DEFAULT_SHAPE,
    scale: 1,
  };
  /** The seat that the room has given, and the one that the view is on or is leaving. */
  private given: Seat | undefined;
  private shown: Seat | undefined;
  private platformBefore = 0;
  private recentres = 0;
  private lastTime = NaN;
  /** A key that was down before the wearer sat does not stand them up. */
  private wasWalking = false;

  constructor(context: FeatureContext, model: SeatsModel) {
    this.context = context;
    this.model = model;
    this.body = context.tracking.bodyOptions as OwnSeat['body'];
    this.sample = new SeatSample(context.tracking.sample);
  }

  /** The seat that an object or a description stands for. Throws if the wearer cannot sit there. */
  describe(chair: Object3D | SeatOptions, options?: Partial<SeatOptions>): Seat {
    const { tracking } = this.context;
    if (this.context.options.renderer.xr.isPresenting && !tracking.playerRig)
      throw new Error('to sit in a headset, the camera must be in a player rig');
    const given = { ...(isObject3D(chair) ? this.describeObject(chair) : chair), ...options };
    const seat = checkedSeat({ ...given, footRest: 0 });
    if (!this.locate(seat)) throw new RangeError(`room.platforms has no platform ${seat.platform}`);
    const [x, y, z] = seatInRoom.position;
    const floor = (seat.platform === 0 ? this.body.groundHeight?.(x, z) : undefined) ?? this.floor();
    return checkedSeat(given, floor - y + seat.position[1]);
  }

  change(seat: Seat | undefined): void {
    this.given = seat;
  }

  prepare(isHeadset: boolean): void {
    const { view, sitter, model } = this;
    const { tracking } = this.context;
    const { sample, playerRig } = tracking;
    const seconds = clamp((sample.time - this.lastTime) / 1000, 0, 1) || 0;
    this.lastTime = sample.time;
    if (!this.given && !this.shown) return;
    // The head is as it was last read, so a frame that is the first of its kind must wait.
    const isRead = sample.head.isUsable && isHeadset === (sample.head.kind !== TrackerKind.camera);
    if (isHeadset && !playerRig) return this.abandon();
    if (!isRead && (!this.shown || isHeadset !== sitter.isHeadset)) return;

    const hasJumped = isHeadset !== sitter.isHeadset || sample.recentres !== this.recentres;
    this.recentres = sample.recentres;
    this.readSitter(isHeadset);
    if (hasJumped && view.sitting > 0) view.replace();
    this.followRoom();
    if (!this.shown) return;
    if (!this.locate(this.shown)) return this.abandon();

    tracking.space.place(rigBefore, playerRig);
    view.update(seatInRoom, sitter, seconds);
    this.writeMover();
    if (playerRig) view.write(this.sample, rig.copy(sitter.mover), rigBefore, sitter.scale);
    else
      view.write(this.sample, tracking.space.place(rig, this.camera.parent ?? undefined), rig, sitter.scale);

    const isWalking = !isHeadset && WALKING_KEYS.some(this.isDown);
    if (view.sitting === 0) this.release();
    else if (model.isLocked) {
      if (view.hasLeft) view.replace();
    } else if (this.given && (view.hasLeft || (isWalking && !this.wasWalking))) model.stand().catch(() => {});
    this.wasWalking = isWalking;
  }

  /** Puts the view back at once. */
  putBack(): void {
    const { view, sitter, shown } = this;
    if (!shown) return;
    this.readSitter(true);
    view.stand(view.front(exit, sitter));
    view.update(view.lastSeat, sitter, 0);
    this.writeMover();
    this.release();
  }

  private readonly isDown = (code: string): boolean => this.context.tracking.controls.isDown(code);

  private get camera(): Object3D {
    return this.context.options.camera;
  }

  private describeObject(chair: Object3D): SeatOptions {
    const { platforms, space } = this.context.tracking;
    let platform = 0;
    for (let above: Object3D | null = chair; above && platform === 0; above = above.parent)
      for (const [id, object] of platforms) if (object === above) platform = id;
    space.place(seatInRoom, chair);
    if (platform !== 0) seatInRoom.relative(space.place(onPlatform, platforms.get(platform)), seatInRoom);
    const [x, y, z] = seatInRoom.position;
    vec3.rotate(point, seatInRoom.rotation, vec3.Z);
    return {
      id: chair.name || undefined,
      position: [x, y, z],
      heading: Math.atan2(point[0], point[2]),
      platform,
    };
  }

  /** Sets `seatInRoom`. False if this page lacks the seat's platform. */
  private locate(seat: Seat): boolean {
    const platform = this.context.tracking.platformPlacement(seat.platform);
    placeSeat(seatInRoom, seat);
    if (platform) seatInRoom.compose(platform, seatInRoom);
    return seat.platform === 0 || platform !== undefined;
  }

  /** The height of the floor under the wearer, in the room. */
  private floor(): number {
    const { playerRig, space, sample } = this.context.tracking;
    if (this.shown && this.locate(this.shown)) return seatInRoom.position[1] - this.shown.height;
    const origin = space.place(rig, playerRig ?? this.camera.parent ?? undefined).position[1];
    return origin + sample.scale * (this.body.settings.floorOffset ?? 0);
  }

  private readSitter(isHeadset: boolean): void {
    const { sitter, camera } = this;
    const { tracking, roster } = this.context;
    const { playerRig, space, sample } = tracking;
    const { mover, eyes } = sitter;
    sitter.shape = roster.local.pose.shape;
    sitter.scale = sample.scale;
    space.place(mover, playerRig ?? camera);
    if (isHeadset && sample.head.kind !== TrackerKind.camera) {
      vec3.scale(eyes.copy(sample.head).position, eyes.position, sample.scale);
      eyes.compose(mover, eyes);
    } else space.place(eyes, camera);
    sitter.isHeadset = isHeadset;
    if (playerRig) {
      const above = vec3.untransform(point, mover.position, mover.rotation, eyes.position)[1];
      sitter.eyeHeight = above - sample.scale * (this.body.settings.floorOffset ?? 0);
    } else if (!this.shown) {
      const [x, y, z] = eyes.position;
      sitter.eyeHeight = y - (this.body.groundHeight?.(x, z) ?? this.floor());
    }
  }

  private writeMover(): void {
    const { playerRig, space } = this.context.tracking;
    const object = playerRig ?? this.camera;
    const { mover } = this.sitter;
    matrix.copy(space.matrixOf(object.parent ?? undefined)).invert();
    object.position.fromArray(mover.position).applyMatrix4(matrix);
    matrix.decompose(position, object.quaternion, position);
    object.quaternion.multiply(rotation.fromArray(mover.rotation)).normalize();
    object.updateWorldMatrix(false, true);
  }

  /** Starts to sit down or to stand up, if the room's seat is not the one shown. */
  private followRoom(): void {
    const { given, shown, view, body } = this;
    const { controls } = this.context.tracking;
    if (!given) {
      if (shown && view.sitting > 0 && this.locate(shown)) view.stand(this.findExit(shown));
    } else if ((given !== shown || view.sitting <= 0) && this.locate(given)) {
      if (!shown) this.platformBefore = body.platform;
      this.shown = given;
      this.wasWalking = true;
      body.platform = given.platform;
      controls.isHeld = true;
      view.sit(given);
    }
  }

  /** Where to stand, in the seat's space. `seatInRoom` must be up to date. */
  private findExit(seat: Seat): Vec3 {
    const { view, sitter } = this;
    const { position: origin, rotation: turn } = seatInRoom;
    const front = view.front(exit, sitter)[2];
    if (view.hasLeft) vec3.untransform(exit, origin, turn, sitter.eyes.position)[1] = -seat.height;
    else {
      const put = (angle: number): Vec3 => {
        const reach = angle === 0 ? front : BESIDE * sitter.scale;
        return vec3.set(exit, reach * Math.sin(angle), -seat.height, reach * Math.cos(angle));
      };
      put(EXIT_ANGLES.find((angle) => this.isFree(vec3.transform(point, origin, turn, put(angle)))) ?? 0);
    }
    vec3.transform(point, origin, turn, exit);
    if (seat.platform === 0) exit[1] += (this.body.groundHeight?.(point[0], point[2]) ?? point[1]) - point[1];
    return exit;
  }

  /** Whether nobody stands on a spot, and the app's `collide` lets the wearer be there. */
  private isFree(spot: Vec3): boolean {
    const to = new Vector3().fromArray(spot);
    this.body.collide?.(to.clone(), to);
    if (Math.hypot(to.x - spot[0], to.z - spot[2]) > NUDGE * this.sitter.scale) return false;
    for (const { hasPose, pose } of this.context.roster.remote.values()) {
      const isLevel = Math.abs(pose.hips[1] - spot[1]) < pose.scale * pose.shape.eyeHeight;
      if (hasPose && isLevel && vec3.flatDistance(pose.hips, spot) < PERSON_RADIUS * pose.scale) return false;
    }
    return true;
  }

  /** For a seat that this page can no longer show. */
  private abandon(): void {
    this.putBack();
    if (this.given && !this.model.isLocked) this.model.stand().catch(() => {});
  }

  private release(): void {
    const { controls } = this.context.tracking;
    if (this.body.platform === this.shown?.platform) this.body.platform = this.platformBefore;
    controls.isHeld = false;
    this.view.sitting = this.sample.sitting = 0;
    this.shown = undefined;
  }
}

const isObject3D = (chair: unknown): chair is Object3D =>
  (chair as Object3D | undefined)?.isObject3D === true;
