import { DEFAULT_SHAPE, DEGREE, clamp, easeAmount } from '@kinroom/core';
import { Euler, Vector3, type Camera, type Object3D } from 'three';
import type { BodyOptions } from '../body-options.ts';
import type { RoomSpace } from '../room-space.ts';
import type { walkOnGround } from './ground-walk.ts';

const WALK_METRES_A_SECOND = 1.4;
const RUN_METRES_A_SECOND = 3;
const TURN_RADIANS_A_SECOND = 110 * DEGREE;
const RADIANS_A_PIXEL = 0.2 * DEGREE;
const MAX_PITCH = 80 * DEGREE;
const CROUCHED_EYE_HEIGHT = 1;
/** Metres by which the eyes sink at rest, and more at 1 m/s: straight legs could not stride and stay on the floor. */
const SOFT_KNEES = 0.005;
const STRIDE_DIP = 0.035;

const wanted = new Vector3();

/** Whether a key is meant for the scene, and not for the control that has the focus or one of the browser's shortcuts. */
export function isPlainKey(event: KeyboardEvent): boolean {
  const { code, ctrlKey, metaKey, altKey } = event;
  // The target would be the host of a shadow root.
  const [focus] = event.composedPath();
  const takers = `:read-write,select${code?.startsWith('Arrow') ? ',[type=radio],[type=range]' : ''}`;
  return !(focus instanceof HTMLElement && focus.matches(takers)) && !ctrlKey && !metaKey && !altKey;
}

let groundWalk: typeof walkOnGround | undefined;
let groundWalkLoad: Promise<unknown> | undefined;

/** Only an app with `groundHeight` or `collide` needs it. Until it is here, the floor is level and open. */
export const loadGroundWalk = (): Promise<unknown> =>
  (groundWalkLoad ??= import('./ground-walk.ts').then(
    (loaded) => (groundWalk = loaded.walkOnGround),
    (error) => reportError(error),
  ));

/** Mouse, touch and keyboard: drag to look, WASD or arrows to walk, Shift to run, C to crouch. */
export class DesktopControls {
  /** While a seat has the view, they only turn it. */
  isHeld = false;
  private readonly camera: Camera;
  /** What walking moves: the player rig, or with none the camera. */
  private readonly walker: Object3D;
  private readonly element: HTMLElement;
  private readonly options: BodyOptions;
  private readonly space: RoomSpace;
  /** Undefined while the controls are off. */
  private subscriptions: AbortController | undefined;
  private readonly keys = new Set<string>();
  private readonly look = new Euler(0, 0, 0, 'YXZ');
  private readonly velocity = new Vector3();
  /** Where the walker was left, to tell how far the app has moved it since. */
  private readonly lastPlace = new Vector3();
  private lastPointer: PointerEvent | undefined;
  private eyeHeight = DEFAULT_SHAPE.eyeHeight;

  constructor(
    element: HTMLElement,
    camera: Camera,
    playerRig: Object3D | undefined,
    options: BodyOptions,
    space: RoomSpace,
  ) {
    this.element = element;
    this.camera = camera;
    this.walker = playerRig ?? camera;
    this.options = options;
    this.space = space;
    if (options.desktopControls) this.listen();
  }

  private listen(): void {
    const { element } = this;
    const { signal } = (this.subscriptions = new AbortController());
    window.addEventListener('keydown', (event) => this.press(event), { signal });
    window.addEventListener('keyup', (event) => this.keys.delete(event.code), { signal });
    window.addEventListener('blur', () => this.keys.clear(), { signal });
    element.addEventListener('pointerdown', (event) => this.grab(element, event), { signal });
    element.addEventListener('pointermove', (event) => this.drag(event), { signal });
  }

  isDown(code: string): boolean {
    return this.keys.has(code);
  }

  update(seconds: number): void {
    const { camera, walker, velocity, options } = this;
    if (!options.desktopControls) return this.dispose();
    if (!this.subscriptions) this.listen();
    this.turn(this.axis('ArrowLeft', 'ArrowRight') * TURN_RADIANS_A_SECOND * seconds, 0);
    if (this.isHeld) return void velocity.setScalar(0);
    const speed =
      this.isDown('ShiftLeft') || this.isDown('ShiftRight') ? RUN_METRES_A_SECOND : WALK_METRES_A_SECOND;
    wanted.set(this.axis('KeyD', 'KeyA'), 0, this.axis('KeyS', 'KeyW') || this.axis('ArrowDown', 'ArrowUp'));
    wanted.applyQuaternion(camera.quaternion);
    if (walker !== camera) wanted.applyQuaternion(walker.quaternion);
    velocity.lerp(wanted.setY(0).setLength(speed), easeAmount(seconds, 0.15));
    const scale = walker.scale.y;
    const step = wanted.copy(velocity).multiplyScalar(scale * seconds);
    if (options.groundHeight || options.collide) void loadGroundWalk();
    if (groundWalk) groundWalk(walker, step, options, this.space, seconds);
    else walker.position.add(step);

    // The pace counts any move that the app makes too, unless it is so fast that it must be a teleport.
    const moved = wanted.subVectors(walker.position, this.lastPlace).setY(0).length() / (scale * seconds);
    const pace = moved <= RUN_METRES_A_SECOND ? moved : velocity.length();
    this.lastPlace.copy(walker.position);
    const standing = DEFAULT_SHAPE.eyeHeight - SOFT_KNEES - STRIDE_DIP * Math.sqrt(pace);
    const eyeHeight = this.isDown('KeyC') ? CROUCHED_EYE_HEIGHT : standing;
    this.eyeHeight += (eyeHeight - this.eyeHeight) * easeAmount(seconds, 0.15);
    camera.position.y = this.eyeHeight;
  }

  dispose(): void {
    this.subscriptions?.abort();
    this.subscriptions = undefined;
    this.keys.clear();
    this.velocity.setScalar(0);
  }

  private axis(positive: string, negative: string): number {
    return Number(this.isDown(positive)) - Number(this.isDown(negative));
  }

  private press(event: KeyboardEvent): void {
    if (isPlainKey(event)) this.keys.add(event.code);
  }

  private grab(element: HTMLElement, event: PointerEvent): void {
    if (!document.pointerLockElement) element.setPointerCapture(event.pointerId);
    this.lastPointer = event;
  }

  /** Turns the view with the newest pointer. Not every browser gives a touch its `movementX`. */
  private drag(event: PointerEvent): void {
    const { lastPointer: last } = this;
    if (event.buttons === 0 || event.pointerId !== last?.pointerId) return;
    const isTouch = event.pointerType === 'touch';
    const right = isTouch ? event.clientX - last.clientX : event.movementX;
    const down = isTouch ? event.clientY - last.clientY : event.movementY;
    this.lastPointer = event;
    this.turn(-right * RADIANS_A_PIXEL, -down * RADIANS_A_PIXEL);
  }

  /** Starts from the camera's own rotation, so that the app may set that too. */
  private turn(yaw: number, pitch: number): void {
    const { look, camera } = this;
    look.setFromQuaternion(camera.quaternion);
    camera.quaternion.setFromEuler(look.set(clamp(look.x + pitch, -MAX_PITCH, MAX_PITCH), look.y + yaw, 0));
  }
}
