import { lerp, quat, smoothstep, vec3 } from '@kinroom/core';

export class Random {
  readonly next: () => number;

  constructor(random: () => number) {
    this.next = random;
  }

  between(low: number, high: number): number {
    return lerp(low, high, this.next());
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** About normal. */
  spread(deviation: number): number {
    return (this.next() + this.next() + this.next() - 1.5) * 2 * deviation;
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.next() * items.length)];
  }

  /** One of the keys, as often as its share of the values. */
  choose<Key extends string>(shares: Partial<Record<Key, number>>): Key {
    return this.pickWeighted(Object.entries(shares) as [Key, number][], ([, share]) => share)[0];
  }

  pickWeighted<T>(items: readonly T[], weightOf: (item: T) => number): T {
    let left = this.next() * items.reduce((sum, item) => sum + weightOf(item), 0);
    return items.find((item) => (left -= weightOf(item)) < 0) ?? items[0];
  }

  offset(deviation: number): Float64Array {
    return vec3.create(this.spread(deviation), this.spread(deviation), this.spread(deviation));
  }

  turn(deviation: number): Float64Array {
    return quat.fromYawPitchRoll(
      quat.create(),
      this.spread(deviation),
      this.spread(deviation),
      this.spread(deviation),
    );
  }

  /** A value within ±`extent` that holds, then moves to another, as a gaze does. */
  glances(extent: number): (seconds: number) => number {
    const keys = [{ at: 0, lasts: 1, value: this.between(-extent, extent) / 3 }];
    return (seconds) => {
      while (keys.at(-1)!.at < seconds) {
        const last = keys.at(-1)!;
        const at = last.at + last.lasts + this.between(0, 1.5);
        keys.push({ at, lasts: this.between(0.35, 2), value: this.between(-extent, extent) });
      }
      let { value } = keys[0];
      for (const key of keys) value = lerp(value, key.value, smoothstep(key.at, key.at + key.lasts, seconds));
      return value;
    };
  }
}
