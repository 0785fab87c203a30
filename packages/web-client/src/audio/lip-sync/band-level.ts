import { HOP_SECONDS } from './framer.ts';

/** A level that lasts this long without a dip is the background's. */
const FLOOR_HOPS = Math.round(3 / HOP_SECONDS);
/** The floor follows the level with this easing, so that the chance dips of a noise do not lower it. */
const SMOOTHING = 0.3;
const SILENT_DB = -80;
/** How far back a louder moment marks the present as its decay. */
const RECENT_HOPS = 8;
/** A rise of more than these, in one hop and in two, is an attack that has not shown yet what follows it. */
const ATTACK_DB = [5, 14];

/** The recent levels of one band of a sound, in decibels of full scale. */
export class BandLevel {
  private readonly levels = new Float32Array(FLOOR_HOPS).fill(SILENT_DB);
  private readonly smoothed = this.levels.slice();
  private head = 0;

  get now(): number {
    return this.levels[this.head];
  }

  get aboveFloor(): number {
    let floor = Infinity;
    for (let i = 0; i < FLOOR_HOPS; i++) floor = Math.min(floor, this.smoothed[i]);
    return this.now - floor;
  }

  add(power: number): void {
    const last = this.smoothed[this.head];
    this.head = (this.head + 1) % FLOOR_HOPS;
    this.levels[this.head] = Math.max(SILENT_DB, 10 * Math.log10(power));
    this.smoothed[this.head] = last + SMOOTHING * (this.now - last);
  }

  /** Whatever is struck is loudest at first and then dies away. Breath keeps a sound up, to within `sagDb`. */
  isSustained(sagDb: number): boolean {
    for (let age = 1; age <= RECENT_HOPS; age++) {
      const rise = this.now - this.levels[(this.head - age + FLOOR_HOPS) % FLOOR_HOPS];
      if (rise < -sagDb || (age <= ATTACK_DB.length && rise > ATTACK_DB[age - 1])) return false;
    }
    return true;
  }
}
