import type { Member, Room, SharedObject } from '@kinroom/web-client';
import { Vector3, type Object3D } from 'three';
import type { Visit } from '../visit/visit.ts';
import { STAND } from '../world/floor-plan.ts';
import type { World } from '../world/world.ts';
import { THINGS, UPRIGHT, type Thing } from './catalogue.ts';
import { createCradle } from './models.ts';
import { bounce, isAstray, surfaceUnder } from './surfaces.ts';

/** Every page tidies, each at a random time up to this long after its last, so that mostly one of them does. */
const TIDY_MS = 2500;
/** Metres from the eyes, for the page's button. */
const BUTTON_REACH = 2.5;

const point = new Vector3();
const eyes = new Vector3();

type Held = SharedObject<Member>;

/** The mugs, the ball and the staff. The server knows nothing of them: pages make them, and put back what strays. */
export class Things {
  private readonly visit: Visit;
  private readonly models: Object3D[];
  private room: Room | undefined;
  private tidyAt = 0;

  constructor(world: World, visit: Visit) {
    this.visit = visit;
    this.models = THINGS.map((thing) => Object.assign(thing.create(), { name: thing.spawn.id }));
    const cradle = createCradle();
    cradle.position.copy(STAND);
    world.scene.add(cradle, ...this.models);
    this.showAtHome();
    visit.onChange(() => this.follow(visit.room));
  }

  update(time: number): void {
    const { room } = this;
    if (time < this.tidyAt || room?.connection !== 'connected' || room.isSpectator) return;
    this.tidyAt = time + TIDY_MS * (0.2 + 0.8 * Math.random());
    // Another page may get there first.
    for (const thing of THINGS) tidy(room, thing)?.catch(() => {});
  }

  /** What the visitor holds, or else the nearest thing that they could take. */
  atHand(): { kind: Thing['kind']; object: Held; isHeld: boolean } | undefined {
    const { room } = this;
    if (!room?.me.hasPose) return undefined;
    room.me.jointPosition('eyes', eyes);
    let nearest: ReturnType<Things['atHand']>;
    let least = BUTTON_REACH;
    for (const { kind, spawn } of THINGS) {
      const object = room.objects.get(spawn.id);
      if (object?.holder === room.me) return { kind, object, isHeld: true };
      if (!object?.canGrab) continue;
      // One that is held out comes before one on a table.
      const distance = point.fromArray(object.position).distanceTo(eyes);
      const rank = object.holder && distance < BUTTON_REACH ? distance / 4 : distance;
      if (rank < least) [nearest, least] = [{ kind, object, isHeld: false }, rank];
    }
    return nearest;
  }

  private follow(room: Room | undefined): void {
    if (room === this.room) return;
    this.room = room;
    this.tidyAt = 0;
    if (!room) return queueMicrotask(() => this.showAtHome());
    const { objects } = room;
    objects.floorHeight = surfaceUnder;
    objects.collide = (position, velocity, { settings }) => bounce(position, velocity, settings.radius);
    Promise.all([
      ...THINGS.map(({ spawn, bind }, at) => objects.bind(spawn.id, this.models[at], bind)),
      room.isSpectator || objects.enableGrabbing(),
    ]).catch(
      (error: Error) => room === this.room && this.visit.say(`Nothing can be picked up: ${error.message}.`),
    );
  }

  private showAtHome(): void {
    THINGS.forEach(({ spawn }, at) => {
      const model = this.models[at];
      model.position.fromArray(spawn.position);
      model.quaternion.fromArray(spawn.rotation);
      model.visible = true;
    });
  }
}

function tidy({ objects }: Room, { kind, spawn }: Thing): Promise<unknown> | undefined {
  const object = objects.get(spawn.id);
  if (!object) return objects.spawn(spawn);
  if (object.holder || object.isMoving || object.locked) return undefined;
  const { position, rotation, settings } = object;
  const isAway = Math.hypot(...position.map((metres, axis) => metres - spawn.position[axis])) > 0.01;
  if (isAway && (kind === 'staff' || isAstray(position, settings.radius)))
    return object.place({ position: spawn.position, rotation: spawn.rotation, platform: 0 });
  const isTilted = Math.hypot(rotation[0], rotation[2]) > 0.02;
  return kind === 'mug' && isTilted ? object.place({ rotation: UPRIGHT }) : undefined;
}
