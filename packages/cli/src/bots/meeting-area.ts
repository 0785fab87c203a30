import { seededRandom, vec3, type Vec3 } from '@kinroom/core';

export const PEOPLE_PER_GROUP = 4;
/** Metres between groups, which gives each person four square metres. */
export const GROUP_SPACING = 4;
const PLACES_PER_GROUP = 7;
const GROUP_RADIUS = 1.05;
const EDGE = 0.5;

/** Somewhere to stand, and what to face there. */
export interface Spot {
  position: Vec3;
  facing: Vec3;
  taken: boolean;
}

/** A square of floor about the origin, with rings in which bots gather. Bots that share one avoid each other. */
export class MeetingArea {
  /** Each bot's position, in world metres. */
  readonly people: Vec3[] = [];
  private readonly groups: Spot[][];
  private readonly reach: number;

  constructor(people: number) {
    const count = Math.max(1, Math.ceil(people / PEOPLE_PER_GROUP));
    const side = Math.ceil(Math.sqrt(count));
    const random = seededRandom(people);
    const along = (index: number): number => (index - (side - 1) / 2) * GROUP_SPACING + 0.6 * random() - 0.3;
    this.reach = (side * GROUP_SPACING) / 2 - EDGE;
    this.groups = Array.from({ length: count }, (_, group) => {
      const facing = vec3.create(along(group % side), 0, along(Math.floor(group / side)));
      const first = random();
      return Array.from({ length: PLACES_PER_GROUP }, (_, place) => {
        // Every other place first, so that a small group stands round the ring and not along one side.
        const angle = 2 * Math.PI * (first + (2 * place) / PLACES_PER_GROUP);
        const outward = vec3.create(Math.cos(angle), 0, Math.sin(angle));
        return { position: vec3.addScaled(outward, facing, outward, GROUP_RADIUS), facing, taken: false };
      });
    });
  }

  /** Adds someone, and gives them a spot that stays theirs. */
  admit(position: Vec3): Spot {
    const index = this.people.push(position) - 1;
    const home = this.groups[index % this.groups.length][Math.floor(index / this.groups.length)];
    home.taken = true;
    return home;
  }

  /** A free place in some group, or now and then an open bit of floor. Clear `taken` on leaving it. */
  reserve(random: () => number): Spot {
    const spots = this.groups.flat();
    const free = spots.filter(({ taken }) => !taken);
    if (free.length > 0 && random() < 0.7)
      return Object.assign(free[Math.floor(random() * free.length)], { taken: true });
    const anywhere = (): Vec3 =>
      vec3.create(this.reach * (2 * random() - 1), 0, this.reach * (2 * random() - 1));
    const clearance = (point: Vec3): number =>
      Math.min(...spots.map(({ position }) => vec3.distance(point, position)));
    const position = Array.from({ length: 6 }, anywhere).reduce((a, b) =>
      clearance(b) > clearance(a) ? b : a,
    );
    return { position, facing: vec3.ZERO, taken: true };
  }
}

/** The people that a wandering bot's floor has room for: 8 by 8 metres. */
const SHARED_SIZE = 16;
const shared = new Map<string, MeetingArea>();
/** A server's bots see many rooms come and go. */
const REMEMBERED_ROOMS = 1000;

/** The area of this process's bots in one room, or a new one if that is full. */
export function sharedArea(roomId: string): MeetingArea {
  if ((shared.get(roomId)?.people.length ?? SHARED_SIZE) === SHARED_SIZE)
    shared.set(roomId, new MeetingArea(SHARED_SIZE));
  if (shared.size > REMEMBERED_ROOMS) shared.delete(shared.keys().next().value!);
  return shared.get(roomId)!;
}
