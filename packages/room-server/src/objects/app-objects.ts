// What a room class has as `this.objects`.
import type { Client } from '@colyseus/core';
import {
  OBJECTS_TOPIC,
  parseObjectData,
  readFlight,
  readGrip,
  readLocation,
  spawnOf,
  writeObjectData,
  type HandName,
  type ObjectSettings,
  type PlaceOptions,
  type SpawnOptions,
} from '@kinroom/core';
import { ObjectsTopic } from './objects-topic.ts';
import type { RoomObject } from './room-object.ts';
import type { ObjectsContext } from './room-objects.ts';
import type { ServerObject, ServerObjects } from './types.ts';

export class AppObjects implements ServerObjects {
  allow: ServerObjects['allow'];
  readonly topic: ObjectsTopic;
  readonly context: ObjectsContext;
  private readonly handles = new WeakMap<RoomObject, ServerObject>();
  private metres = Infinity;

  constructor(context: ObjectsContext) {
    this.context = context;
    this.topic = context.topics.offer(OBJECTS_TOPIC, new ObjectsTopic(context, this));
  }

  get reach(): number {
    return this.metres;
  }

  set reach(metres: number) {
    if (typeof metres !== 'number' || !(metres > 0))
      throw new RangeError(`reach must be a number of metres above 0, not ${metres}`);
    this.metres = metres;
  }

  get size(): number {
    return this.topic.objects.byId.size;
  }

  *[Symbol.iterator](): Iterator<ServerObject> {
    for (const object of this.topic.objects.byId.values()) yield this.handleOf(object);
  }

  get(id: string): ServerObject | undefined {
    const object = this.topic.objects.byId.get(id);
    return object && this.handleOf(object);
  }

  spawn(options: SpawnOptions = {}): ServerObject {
    const spawn = spawnOf(options);
    return this.get(spawn.id!) ?? this.handleOf(this.topic.objects.spawn(spawn));
  }

  private handleOf(object: RoomObject): ServerObject {
    if (!this.handles.has(object)) this.handles.set(object, new AppObject(this, object));
    return this.handles.get(object)!;
  }
}

class AppObject implements ServerObject {
  readonly id: string;
  readonly settings: Readonly<ObjectSettings>;
  readonly #room: AppObjects;
  readonly #object: RoomObject;

  constructor(room: AppObjects, object: RoomObject) {
    this.#room = room;
    this.#object = object;
    this.id = object.state.id;
    this.settings = Object.freeze(object.settings);
  }

  get data(): unknown {
    return parseObjectData(this.#object.state.data);
  }

  get holder(): Client | undefined {
    return this.#object.holder?.client;
  }

  get hand(): HandName | undefined {
    return this.#object.state.placement.grip?.hand;
  }

  get isMoving(): boolean {
    return this.#object.state.placement.flight !== undefined;
  }

  get locked(): boolean {
    return this.#object.state.locked;
  }

  get position(): ServerObject['position'] {
    return this.#object.location.position as ServerObject['position'];
  }

  get rotation(): ServerObject['rotation'] {
    return this.#object.location.rotation as ServerObject['rotation'];
  }

  get platform(): number {
    return this.#object.location.platform;
  }

  place(options: PlaceOptions): void {
    const { location } = this.#object;
    // A position with no platform is in the world.
    if (options?.position) location.platform = 0;
    this.#objects.put(this.#object, readLocation(options, location), undefined, this.#room.context.now());
  }

  give(...[who, hand = 'rightHand', offset]: Parameters<ServerObject['give']>): boolean {
    const grip = readGrip({ ...offset, hand });
    const taker = this.#room.context.participants.get(typeof who === 'string' ? who : who.sessionId);
    if (!taker?.member || taker.isDropped) return false;
    this.#objects.hold(this.#object, taker, grip, this.#room.context.now());
    return true;
  }

  release(...[options = {}]: Parameters<ServerObject['release']>): void {
    const { velocity, angularVelocity: spin } = options;
    const objects = this.#objects;
    const object = this.#object;
    if (velocity)
      objects.put(
        object,
        object.location,
        readFlight({ velocity, spin, falls: true }),
        this.#room.context.now(),
      );
    else if (object.owner) objects.letGo(object);
  }

  lock(isLocked = true): void {
    if (typeof isLocked !== 'boolean') throw new TypeError('lock takes true or false');
    if (isLocked !== this.locked) this.#objects.change(this.#object, { locked: isLocked });
  }

  setData(data: unknown): void {
    this.#objects.setData(this.#object, writeObjectData(data));
  }

  remove(): void {
    this.#objects.remove(this.#object);
  }

  get #objects(): ObjectsTopic['objects'] {
    const { objects } = this.#room.topic;
    if (objects.byId.get(this.id) !== this.#object)
      throw new Error(`${JSON.stringify(this.id)} has been removed`);
    return objects;
  }
}
