import {
  Group,
  Matrix4,
  Ray,
  Raycaster,
  Vector3,
  type Camera,
  type Mesh,
  type Object3D,
  type Vector2,
} from 'three';
import { listenForClicks } from '../../objects/clicks.ts';
import type { Room } from '../../room/room.ts';
import { isDrawn } from '../is-drawn.ts';
import { HandPointer } from './hand-pointer.ts';
import { disposeMarks } from './marks.ts';
import { TargetFinder, type PointerTarget } from './pointer-targets.ts';
import { readRay } from './read-hand.ts';
import type { XrInputs } from './xr-inputs.ts';

/** Metres. A shared object this near a ray is what it is aimed at. */
const OBJECT_RADIUS = 0.15;

/**
 * Selects your meshes: in a headset by a ray from either hand or by a fingertip, and elsewhere by a click or a tap.
 * @example
 * ```ts
 * import { Pointers, XrInputs } from 'kinroom/client';
 * import { BoxGeometry, Mesh } from 'three';
 *
 * const chair = new Mesh(new BoxGeometry(0.4, 0.05, 0.4));
 * const inputs = new XrInputs(renderer);
 * const pointers = new Pointers(inputs, camera.parent!, camera);
 * pointers.targets.set(chair, { select: () => room.body.sit(chair) });
 * renderer.setAnimationLoop((time, xrFrame) => {
 *   inputs.update(time, xrFrame);
 *   pointers.update(room);
 * });
 * ```
 */
export class Pointers {
  /** What can be selected, while it is visible and in the scene. The nearest wins. */
  readonly targets: Map<Mesh, PointerTarget>;
  /** Whether a hand that points at nothing shows a short ray, as while a menu is open. */
  showsMisses = false;
  /** The camera that clicks are seen through. */
  camera: Camera;
  private readonly inputs: XrInputs;
  private readonly rig: Object3D;
  private readonly finder: TargetFinder;
  private readonly hands = [new HandPointer(), new HandPointer()];
  private readonly marks = new Group().add(...this.hands);
  private readonly subscriptions = new AbortController();
  private session: XRSession | null = null;
  private room: Room | undefined;

  /** Adds its rays to the player rig, and listens on the renderer's canvas. */
  constructor(inputs: XrInputs, playerRig: Object3D, camera: Camera) {
    this.inputs = inputs;
    this.rig = playerRig.add(this.marks);
    this.camera = camera;
    this.finder = new TargetFinder(playerRig);
    this.targets = this.finder.targets;
    const listener = { click: this.click, wantsLongPress: () => false, isFirst: true };
    listenForClicks(inputs.renderer.domElement, listener, this.subscriptions.signal);
  }

  /** Call each frame, after `inputs.update`. The people and shared objects of `room` shield what is behind them. */
  update(room?: Room): void {
    const { inputs } = this;
    const session = inputs.renderer.xr.getSession();
    // An event, unlike a polled button, is a gesture that may start sound. It also comes from a gaze and pinch.
    if (session !== this.session) {
      this.session?.removeEventListener('selectstart', this.selectInXr);
      session?.addEventListener('selectstart', this.selectInXr);
    }
    this.session = session;
    this.room = room;
    for (let side = 0; side < 2; side++)
      this.hands[side].update(inputs.hands[side], side, this.finder, this.showsMisses);
  }

  /** Stops listening, takes its rays out of the scene, and frees their GPU memory. */
  dispose(): void {
    this.subscriptions.abort();
    this.session?.removeEventListener('selectstart', this.selectInXr);
    disposeMarks(this.marks);
  }

  private readonly selectInXr = ({ frame, inputSource }: XRInputSourceEvent): void => {
    const isTracked = inputSource.targetRayMode === 'tracked-pointer';
    const side = isTracked && inputSource.handedness === 'left' ? 0 : 1;
    const space = this.inputs.renderer.xr.getReferenceSpace();
    const pose = space && frame.getPose(inputSource.targetRaySpace, space);
    if (!pose || (isTracked && !this.hands[side].visible)) return;
    const ray = new Ray();
    readRay(pose, ray.origin, ray.direction);
    if (this.select(ray, side))
      void inputSource.gamepad?.hapticActuators?.[0]?.pulse(0.3, 20).catch(() => {});
  };

  private readonly click = (at: Vector2, isLong: boolean): boolean => {
    // A long press throws what is held.
    const isThrow = isLong && [...(this.room?.objects ?? [])].some(({ holder }) => holder === this.room?.me);
    if (isThrow || this.inputs.isActive) return false;
    const raycaster = new Raycaster();
    for (const object of [this.camera, this.rig]) object.updateWorldMatrix(true, false);
    raycaster.setFromCamera(at, this.camera);
    return this.select(raycaster.ray.applyMatrix4(this.rig.matrixWorld.clone().invert()), 1);
  };

  private select(ray: Ray, side: number): boolean {
    const target = this.finder.along(ray, side);
    // What can be pushed is a menu at hand, which must work in a throng.
    if (!target || (!target.pushable && this.isShielded(ray, this.finder.metres))) return false;
    return target.select(this.finder.hit) !== false;
  }

  private isShielded(inRig: Ray, metres: number): boolean {
    const { room } = this;
    const space = room?.me.object.parent;
    if (!room || !space) return false;
    space.updateWorldMatrix(true, false);
    const toRoom = new Matrix4().copy(space.matrixWorld).invert().multiply(this.rig.matrixWorld);
    const ray = inRig.clone().applyMatrix4(toRoom);
    const reach = metres * toRoom.getMaxScaleOnAxis();
    const point = new Vector3();
    const isBefore = (hit: Vector3 | null): boolean => hit !== null && hit.distanceTo(ray.origin) < reach;
    return (
      [...room.members.values()].some(
        (each) => isDrawn(each) && isBefore(ray.intersectBox(each.bounds(), point)),
      ) ||
      [...room.objects].some(
        (each) =>
          !each.isMine &&
          isBefore(point.fromArray(each.position)) &&
          ray.distanceToPoint(point) < OBJECT_RADIUS,
      )
    );
  }
}
