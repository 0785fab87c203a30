import * as quat from '../../math/quat.ts';
import { clamp } from '../../math/scalar.ts';
import * as vec3 from '../../math/vec3.ts';
import { MotionSample } from './object-motion.ts';
import {
  MAX_OBJECT_METRES,
  MAX_OBJECT_SPEED,
  type Location,
  type ObjectSettings,
  type Placement,
} from './objects.ts';

const GRAVITY = 9.81;
const LONGEST_STEP_MS = 8;
/** A fall that lasts this long ends wherever it is. */
const LONGEST_FALL_MS = 20_000;
/** Metres. A surface this little above an object lifts it, as on a slope. It passes under a higher one. */
const HIGHEST_STEP = 0.1;
/** Metres a second. A slower bounce is none. */
const LEAST_BOUNCE = 0.4;
/** The share of its speed along the floor that an object keeps in a bounce. */
const KEPT_IN_BOUNCE = 0.7;
/** Metres a second, lost each second on the floor. */
const FRICTION = 4;

/** The height of the surface under a point, or undefined for the object's own `floor`. It may first change both arguments, for a wall. */
export type FloorAt = (position: vec3.Vec3, velocity: vec3.Vec3) => number | undefined;

const axis = vec3.create();
const turn = quat.create();

/** The plain fall of a thrown object: gravity, bounces and friction on a level floor. */
export class Fall extends MotionSample {
  readonly spin = vec3.create();
  isResting = false;
  private endsAt = 0;

  start({ time, position, rotation, flight }: Placement): this {
    this.position.set(position);
    this.rotation.set(rotation);
    this.velocity.set(flight?.velocity ?? vec3.ZERO);
    this.spin.set(flight?.spin ?? vec3.ZERO);
    this.falls = flight?.falls ?? false;
    this.time = time;
    return this.resume();
  }

  /** Goes on from the state that it has been given. */
  resume(): this {
    this.isResting = false;
    this.endsAt = this.time + LONGEST_FALL_MS;
    return this;
  }

  /** Its `time` stops where it comes to rest. */
  advance(time: number, settings: ObjectSettings, floorAt?: FloorAt): void {
    while (this.time < time && !this.isResting) {
      const next = Math.min(time, this.time + LONGEST_STEP_MS);
      const surface = floorAt?.(this.position, this.velocity) ?? Infinity;
      const floor = surface > this.position[1] + HIGHEST_STEP ? settings.floor : surface;
      this.step((next - this.time) / 1000, settings, floor);
      this.time = next;
      this.isResting ||= next >= this.endsAt;
    }
  }

  location(platform: number): Location {
    return { position: [...this.position], rotation: [...this.rotation], platform };
  }

  private step(seconds: number, { radius, bounce }: ObjectSettings, floor: number): void {
    const { position, velocity, rotation, spin } = this;
    // An object that is well under its floor is not lifted, and sinks no further.
    const lowest = floor > position[1] + HIGHEST_STEP ? position[1] : floor + radius;
    vec3.addScaled(position, position, velocity, seconds)[1] -= 0.5 * GRAVITY * seconds ** 2;
    velocity[1] = Math.max(-MAX_OBJECT_SPEED, velocity[1] - GRAVITY * seconds);
    for (let i = 0; i < 3; i++) position[i] = clamp(position[i], -MAX_OBJECT_METRES, MAX_OBJECT_METRES);
    if (position[1] <= lowest) {
      position[1] = lowest;
      const rebound = -velocity[1] * bounce;
      const speed = Math.hypot(velocity[0], velocity[2]);
      const isBounce = rebound > LEAST_BOUNCE;
      const kept = isBounce ? KEPT_IN_BOUNCE : Math.max(0, 1 - (FRICTION * seconds) / (speed || 1e-9));
      vec3.set(velocity, velocity[0] * kept, isBounce ? rebound : 0, velocity[2] * kept);
      if (radius > 0) vec3.set(spin, velocity[2] / radius, 0, -velocity[0] / radius);
      else vec3.scale(spin, spin, kept);
      this.isResting = kept === 0;
    }
    const rate = vec3.length(spin);
    if (rate === 0) return;
    quat.fromAxisAngle(turn, vec3.scale(axis, spin, 1 / rate), rate * seconds);
    quat.normalize(rotation, quat.multiply(rotation, turn, rotation));
  }
}
