import { randomUUID } from 'node:crypto';
import {
  Fall,
  OBJECTS_TOPIC,
  Refused,
  utf8Length,
  type Flight,
  type Grip,
  type Location,
  type MotionSample,
  type ObjectChange,
  type ObjectNotice,
  type Placement,
  type Spawn,
} from '@kinroom/core';
import type { Limits } from '../config/limits.ts';
import type { RoomLog } from '../config/monitor.ts';
import type { SavedPart } from '../config/saved-state.ts';
import type { Participant } from '../participants/participant.ts';
import type { Participants } from '../participants/participants.ts';
import type { Topics } from '../participants/topics.ts';
import { MovingObject, type ObjectRelay } from '../relay/object-relay.ts';
import { RoomObject } from './room-object.ts';
import { readSavedObjects, writeSavedObjects } from './saved-objects.ts';

/** All objects' data, and one identity's, in units of `objectDataBytes`. It bounds the welcome. */
const ROOM_DATA_SHARES = 128;
const MEMBER_DATA_SHARES = 32;
/** The room takes over an object whose mover has sent nothing of it for this long. */
const SILENT_MS = 4000;

/** The parts of a room's runtime that objects use. */
export interface ObjectsContext {
  readonly limits: Limits;
  readonly topics: Topics;
  readonly participants: Participants;
  readonly relay: ObjectRelay;
  readonly saved: SavedPart;
  readonly log: RoomLog;
  now(): number;
  /** Sends the roster's changes now. */
  sendRoster(): void;
}

/** A room's objects. Each change is told to everyone. Who may make a change is for the callers to decide. */
export class RoomObjects {
  readonly byId = new Map<string, RoomObject>();
  /** The objects in flight, by number. A tick looks at no others. */
  readonly moving = new Map<number, RoomObject>();
  /** Settles when the latest change to a lasting object is on disk, or cannot be. */
  saving = Promise.resolve();
  /** Whether someone has joined whom the others' rosters lack so far. */
  hasNewcomer = false;
  private readonly context: ObjectsContext;
  private readonly owned = new Map<Participant, Set<RoomObject>>();
  private lastNumber = 0;
  /** Why no object can last. */
  private readonly fault: string | undefined;

  constructor(context: ObjectsContext) {
    this.context = context;
    this.fault = context.saved.fault;
    try {
      for (const { locked, maker, writer, ...spawn } of readSavedObjects(context.saved.loaded)) {
        const object = this.add(spawn, maker === undefined ? undefined : { id: 0, identity: maker });
        object.state.locked = locked;
        object.writer = writer;
      }
    } catch (error) {
      // Nothing is saved over them, so that they can be repaired.
      this.fault = `the room's saved objects cannot be read: ${(error as Error).message}`;
      context.log('error', 'saved state could not be read', { cause: this.fault });
    }
  }

  /** The objects that they hold or move. */
  ownedBy(participant: Participant): ReadonlySet<RoomObject> {
    return this.owned.get(participant) ?? new Set();
  }

  spawn(spawn: Spawn, maker?: Participant): RoomObject {
    if (spawn.settings.lifetime === 'lasting' && this.fault) throw new Refused(this.fault);
    const { objects, memberObjects } = this.context.limits;
    if (this.byId.size >= objects) throw new Refused(`the room is full of objects: it takes ${objects}`);
    if (maker && this.sum((object) => Number(object.maker?.identity === maker.identity)) >= memberObjects)
      throw new Refused(`a member may have at most ${memberObjects} objects in the room`);
    this.checkData(spawn.data, maker);
    const object = this.add(spawn, maker);
    this.tell(object, ['spawn', object.state]);
    return object;
  }

  remove(object: RoomObject): void {
    const { id, number } = object.state;
    this.setOwner(object, undefined);
    this.byId.delete(id);
    this.moving.delete(number);
    this.tell(object, ['remove', id]);
  }

  setData(object: RoomObject, data: string, writer?: Participant): void {
    this.checkData(data, writer, object);
    object.writer = writer?.identity;
    object.dataBytes = utf8Length(data);
    if (data !== object.state.data) this.change(object, { data });
  }

  change(object: RoomObject, change: ObjectChange): void {
    Object.assign(object.state, change);
    this.tell(object, ['change', object.state.id, change]);
  }

  hold(object: RoomObject, holder: Participant, grip: Grip, time: number): void {
    // So that nobody is told of a holder whom they do not know.
    if (this.hasNewcomer) this.context.sendRoster();
    this.hasNewcomer = false;
    this.place(object, { ...object.location, time, by: holder.id, grip }, holder);
  }

  /** Puts it at rest, or in flight. With no member, the room runs the flight. */
  put(
    object: RoomObject,
    location: Location,
    flight: Flight | undefined,
    time: number,
    by?: Participant,
  ): void {
    this.place(object, { ...location, time, by: by?.id ?? 0, ...(flight && { flight }) }, flight && by);
  }

  /** Takes it from its holder or mover. It stays where it is, unless it is one that falls or was falling. */
  letGo(object: RoomObject): void {
    const { flight, time } = object.state.placement;
    const now = this.context.now();
    // A flight goes on from its last record, which watchers have continued in the same way.
    const from = flight?.falls ? time : now;
    this.put(object, object.location, object.looseFlight, from);
  }

  /** Follows a record of an object in flight, and relays it. */
  track(object: RoomObject, sample: MotionSample): void {
    const { placement, number } = object.state;
    const flight = placement.flight!;
    placement.time = sample.time;
    flight.falls = sample.falls;
    for (let i = 0; i < 4; i++) placement.rotation[i] = sample.rotation[i];
    for (let i = 0; i < 3; i++) {
      placement.position[i] = sample.position[i];
      flight.velocity[i] = sample.velocity[i];
    }
    this.context.relay.add(
      (object.relayed ??= new MovingObject(number)),
      sample,
      placement.platform,
      placement.by,
    );
  }

  tick(now: number): void {
    this.hasNewcomer = false;
    for (const object of this.moving.values()) {
      const { fall } = object;
      if (!fall) {
        if (now - object.heardAt > SILENT_MS) this.letGo(object);
        continue;
      }
      fall.advance(Math.round(now), object.settings);
      if (fall.isResting)
        this.put(object, fall.location(object.state.placement.platform), undefined, fall.time);
      else this.track(object, fall);
    }
  }

  private add(
    { id = randomUUID(), settings, data, ...location }: Spawn,
    maker: RoomObject['maker'],
  ): RoomObject {
    const placement = { ...location, time: 0, by: 0 };
    const state = { id, number: ++this.lastNumber, settings, data, locked: false, offer: false, placement };
    const object = new RoomObject(state, maker);
    this.byId.set(id, object);
    return object;
  }

  private place(object: RoomObject, placement: Placement, owner: Participant | undefined): void {
    const { state, holder } = object;
    // Watchers play an object's changes in order.
    placement.time = Math.max(Math.round(placement.time), state.placement.time);
    this.setOwner(object, owner);
    object.heardAt = this.context.now();
    object.fall = placement.flight && !owner ? new Fall().start(placement) : undefined;
    if (placement.flight) this.moving.set(state.number, object);
    else this.moving.delete(state.number);
    const endsOffer = state.offer !== false && (!placement.grip || owner !== holder);
    this.change(object, { placement, ...(endsOffer && { offer: false }) });
  }

  private setOwner(object: RoomObject, owner: Participant | undefined): void {
    const { owned } = this;
    const old = object.owner && owned.get(object.owner);
    if (old?.delete(object) && old.size === 0) owned.delete(object.owner!);
    object.owner = owner;
    if (owner) owned.set(owner, (owned.get(owner) ?? new Set()).add(object));
  }

  private checkData(data: string, writer: Participant | undefined, replaced?: RoomObject): void {
    const { objectDataBytes: most } = this.context.limits;
    const bytes = utf8Length(data);
    if (bytes > most)
      throw new Refused(`an object's data may be at most ${most} bytes of JSON, not ${bytes}`);
    if (bytes === 0) return;
    const others = (object: RoomObject): number => (object === replaced ? 0 : object.dataBytes);
    if (bytes + this.sum(others) > ROOM_DATA_SHARES * most)
      throw new Refused(`the data of a room's objects may be at most ${ROOM_DATA_SHARES * most} bytes`);
    const own = writer && this.sum((object) => (object.writer === writer.identity ? others(object) : 0));
    if (own !== undefined && bytes + own > MEMBER_DATA_SHARES * most)
      throw new Refused(`a member may write at most ${MEMBER_DATA_SHARES * most} bytes of objects' data`);
  }

  private sum(valueOf: (object: RoomObject) => number): number {
    let total = 0;
    for (const object of this.byId.values()) total += valueOf(object);
    return total;
  }

  private tell(object: RoomObject, notice: ObjectNotice): void {
    this.context.topics.broadcast(OBJECTS_TOPIC, notice);
    if (object.settings.lifetime !== 'lasting') return;
    this.saving = this.context.saved.save(() => writeSavedObjects(this.byId.values()));
    // The store logs a failure.
    this.saving.catch(() => {});
  }
}
