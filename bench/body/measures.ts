import { BODY_BONE_COUNT, DEGREE, LEGS, LIMBS, rounded, vec3, type Joints, type Limb } from '@kinroom/core';
import { RATE, type Wearer } from './wearer.ts';

/** Shoulders, elbows, hip joints, knees and ankles: the untracked joints that every skeleton puts in the same place. */
const TEN_JOINTS = [...LIMBS.flatMap(({ upper, lower }) => [upper, lower]), ...LEGS.map(({ end }) => end)];
/** The six of them that hip and foot trackers can tell anything about. */
const LEG_JOINTS = LEGS.flatMap(({ upper, lower, end }) => [upper, lower, end]);
/** Metres a second over the ground, below which a real toe is planted. */
const PLANTED_SPEED = 0.1;
/** A real knee that is bent less than this is at ease. */
const AT_EASE = 20 * DEGREE;

export class Mean {
  private sum = 0;
  private count = 0;

  add(value: number): void {
    this.sum += value;
    this.count++;
  }

  times(factor: number): number {
    return rounded((factor * this.sum) / this.count, 2);
  }
}

/** Mean distances from the true joints. */
export class JointErrors {
  private readonly ten = new Mean();
  private readonly legs = new Mean();
  private readonly all = new Mean();

  add({ truth, solved }: Wearer): void {
    for (let joint = 0; joint < BODY_BONE_COUNT; joint++) {
      const metres = vec3.distance(truth.positions[joint], solved.positions[joint]);
      this.all.add(metres);
      if (TEN_JOINTS.includes(joint)) this.ten.add(metres);
      if (LEG_JOINTS.includes(joint)) this.legs.add(metres);
    }
  }

  report(): Record<string, number> {
    return {
      tenJointsCm: this.ten.times(100),
      legJointsCm: this.legs.times(100),
      allJointsCm: this.all.times(100),
    };
  }
}

/** The speed of solved toes while the real ones are planted. */
export class ToeSpeed extends Mean {
  private readonly before = LEGS.map(() => [vec3.create(), vec3.create()]);

  observe({ truth, solved }: Wearer, isFirst: boolean): void {
    LEGS.forEach(({ toes }, side) => {
      const [real, ours] = [truth, solved].map(({ positions }, which) => {
        const speed = RATE * vec3.flatDistance(positions[toes], this.before[side][which]);
        vec3.copy(this.before[side][which], positions[toes]);
        return speed;
      });
      if (!isFirst && real < PLANTED_SPEED) this.add(ours);
    });
  }
}

const thigh = vec3.create();
const shin = vec3.create();

export function kneeBend({ positions }: Joints, { upper, lower, end }: Limb): number {
  vec3.subtract(thigh, positions[lower], positions[upper]);
  return vec3.angle(thigh, vec3.subtract(shin, positions[end], positions[lower]));
}

/** The bend of real knees that are at ease, and of the solved ones at those times. */
export class KneeBends {
  private readonly real = new Mean();
  private readonly solved = new Mean();

  add({ truth, solved }: Wearer): void {
    for (const leg of LIMBS.slice(2)) {
      if (kneeBend(truth, leg) > AT_EASE) continue;
      this.real.add(kneeBend(truth, leg));
      this.solved.add(kneeBend(solved, leg));
    }
  }

  report(): Record<string, number> {
    return { solved: this.solved.times(1 / DEGREE), real: this.real.times(1 / DEGREE) };
  }
}
