import {
  ByteReader,
  MAX_OWNED_OBJECTS,
  MotionSample,
  OBJECT_CHANGES,
  Refused,
  StreamError,
  TokenBucket,
  clamp,
  costOfChange,
  createRigidTransform,
  isObject,
  palmOf,
  parseObjectData,
  readFlight,
  readGrip,
  readLocation,
  readMotionRecord,
  readObjectData,
  readSpawn,
  vec3,
  type HandName,
  type ObjectState,
} from '@kinroom/core';
import type { Participant } from '../participants/participant.ts';
import type { Topic } from '../participants/topics.ts';
import { latestJoints, type RoomObject } from './room-object.ts';
import { RoomObjects, type ObjectsContext } from './room-objects.ts';
import type { ObjectAttempt, ObjectRules } from './types.ts';

/** A member's rate is allowed this much over what a client keeps to, since a stall bunches requests. */
const RATE_MARGIN = 1.5;
const ROOM_CHANGES = { burst: 3000, perSecond: 600 };
/** What each member may still do when others have used up the room's rate. */
const ASSURED_CHANGES = { burst: 10, perSecond: 1 };
/** The most objects that members' engines move in one room. A throw is never refused. */
const MAX_MOVING = 256;
/** Twice the rate at which a client sends motion. */
const MOTION_MESSAGES_A_SECOND = 60;
/** How far a client's time for a change may be from the room's. */
const MAX_AHEAD_MS = 200;
const MAX_BEHIND_MS = 1000;

const sample = new MotionSample();
const palm = createRigidTransform();

type Request = Record<string, unknown>;

/** What members may do to objects. */
export class ObjectsTopic implements Topic {
  readonly objects: RoomObjects;
  private readonly context: ObjectsContext;
  private readonly rules: ObjectRules;
  private readonly roomRate = new TokenBucket(ROOM_CHANGES.burst, ROOM_CHANGES.perSecond);
  private readonly rates = new WeakMap<Participant, Record<'changes' | 'assured' | 'motion', TokenBucket>>();

  constructor(context: ObjectsContext, rules: ObjectRules) {
    this.context = context;
    this.rules = rules;
    this.objects = new RoomObjects(context);
  }

  snapshot(): ObjectState[] | undefined {
    const { byId } = this.objects;
    return byId.size > 0 ? Array.from(byId.values(), ({ state }) => state) : undefined;
  }

  add(participant: Participant): void {
    const { burst, perSecond } = OBJECT_CHANGES;
    this.objects.hasNewcomer = true;
    this.rates.set(participant, {
      changes: new TokenBucket(RATE_MARGIN * burst, RATE_MARGIN * perSecond),
      assured: new TokenBucket(ASSURED_CHANGES.burst, ASSURED_CHANGES.perSecond),
      motion: new TokenBucket(
        MOTION_MESSAGES_A_SECOND * this.context.limits.burstSeconds,
        MOTION_MESSAGES_A_SECOND,
      ),
    });
  }

  drop(participant: Participant): void {
    for (const object of this.objects.ownedBy(participant)) this.objects.letGo(object);
  }

  remove(participant: Participant): void {
    this.drop(participant);
    for (const object of this.objects.byId.values())
      if (object.settings.lifetime === 'maker' && object.maker?.id === participant.id)
        this.objects.remove(object);
  }

  tick(now: number): void {
    this.objects.tick(now);
  }

  /** What is made, written or removed of a lasting object is on disk before it is confirmed. */
  handle(participant: Participant, request: unknown): unknown {
    if (!isObject(request)) throw new Refused('a request about an object must be a map');
    const { objects } = this;
    const { saving } = objects;
    const id = this.act(participant, request);
    if (objects.saving === saving || !['spawn', 'data', 'remove'].includes(request.action as string))
      return id;
    const made = request.action === 'spawn' ? objects.byId.get(id as string) : undefined;
    return objects.saving.then(
      () => id,
      (error: unknown) => {
        if (made && objects.byId.get(made.state.id) === made) objects.remove(made);
        throw error;
      },
    );
  }

  /** Takes a message of motion records. Those of objects that the sender does not move, or no longer, are dropped. */
  handleMotion(participant: Participant, bytes: Uint8Array): void {
    const now = this.context.now();
    if (!this.rates.get(participant)!.motion.take(now)) return;
    // Motion has its own rate limit, so that a low limit on messages does not expel a thrower.
    participant.messages.refund();
    const reader = new ByteReader(bytes);
    try {
      for (let count = 0; count < MAX_OWNED_OBJECTS && !reader.done; count++) {
        const object = this.objects.moving.get(readMotionRecord(reader, sample));
        if (object?.owner !== participant || !sample.isInRange) continue;
        if (sample.time <= object.state.placement.time || sample.time > now + MAX_AHEAD_MS) continue;
        object.heardAt = now;
        this.objects.track(object, sample);
      }
    } catch (error) {
      if (!(error instanceof StreamError)) throw error;
    }
  }

  private act(participant: Participant, request: Request): string | void {
    const object = this.objects.byId.get(request.id as string);
    const isLettingGo = request.action === 'release' && object?.owner === participant;
    // Letting go is never refused for its rate: there is at most one throw and one rest for each grab.
    if (isLettingGo && (object.holder || request.flight === undefined)) participant.requests.refund();
    else this.charge(participant, request);
    if (request.action === 'spawn' && object) return object.state.id;
    if (!participant.member) throw new Refused('only a member with a body can change objects');
    if (request.action === 'spawn') return this.spawn(participant, request).state.id;
    if (!object) throw new Refused('there is no such object');
    if (isLettingGo) return this.put(participant, object, request);
    if (object.state.locked) throw new Refused('the object is locked');
    switch (request.action) {
      case 'grab':
        return this.grab(participant, object, request);
      case 'move':
        return this.move(participant, object, request);
      case 'release':
        throw new Refused('you do not hold the object');
      case 'offer':
        return this.offer(participant, object, request.to);
      case 'data':
        return this.setData(participant, object, readObjectData(request.data));
      case 'remove':
        if (object.maker?.identity !== participant.identity && participant.credentials.role !== 'moderator')
          throw new Refused('only its maker or a moderator can remove an object');
        this.ask(participant, object, { action: 'remove' });
        return this.objects.remove(object);
      default:
        throw new Refused('objects have no such action');
    }
  }

  private charge(participant: Participant, { data }: Request): void {
    const { changes, assured } = this.rates.get(participant)!;
    const now = this.context.now();
    const cost = Math.min(costOfChange(data), OBJECT_CHANGES.burst);
    if (!changes.take(now, cost)) throw new Refused(`too many changes to objects: ${changes.limit}`);
    participant.requests.refund();
    if (!this.roomRate.take(now, cost) && !assured.take(now, cost))
      throw new Refused(`too many changes to objects in this room: ${this.roomRate.limit}`);
  }

  private spawn(participant: Participant, request: Request): RoomObject {
    const spawn = readSpawn(request);
    const { id, settings, data, position } = spawn;
    this.ask(participant, undefined, {
      action: 'spawn',
      id,
      data: parseObjectData(data),
      position: [position[0], position[1], position[2]],
      lifetime: settings.lifetime ?? 'room',
    });
    // The app may have made it, when it was asked.
    return this.objects.byId.get(id!) ?? this.objects.spawn(spawn, participant);
  }

  private grab(participant: Participant, object: RoomObject, request: Request): void {
    const grip = readGrip(request.grip);
    const { holder, settings, state } = object;
    if (holder && holder !== participant) {
      const mayTake = settings.takeable || state.offer === true || state.offer === participant.id;
      if (!mayTake || request.from !== holder.id) throw new Refused('someone else holds the object');
    }
    if (holder !== participant) {
      this.checkOwned(participant, object);
      this.checkReach(participant, object, grip.hand);
      this.ask(participant, object, { action: 'grab', hand: grip.hand });
    }
    this.objects.hold(object, participant, grip, this.timeOf(request));
  }

  private move(participant: Participant, object: RoomObject, request: Request): void {
    const { owner, holder } = object;
    if (owner && owner !== participant)
      throw new Refused(`someone else ${holder ? 'holds' : 'moves'} the object`);
    if (request.flight !== undefined) {
      this.checkOwned(participant, object);
      if (this.objects.moving.size >= MAX_MOVING)
        throw new Refused(`at most ${MAX_MOVING} objects can move at once in a room`);
    }
    this.ask(participant, object, { action: 'move' });
    this.put(participant, object, request);
  }

  private put(participant: Participant, object: RoomObject, request: Request): void {
    const flight = request.flight === undefined ? undefined : readFlight(request.flight);
    this.objects.put(
      object,
      readLocation(request, object.location),
      flight,
      this.timeOf(request),
      participant,
    );
  }

  private offer(participant: Participant, object: RoomObject, to: unknown): void {
    if (object.holder !== participant) throw new Refused('you do not hold the object');
    if (typeof to !== 'boolean' && !Number.isSafeInteger(to))
      throw new Refused('an offer is to a member, or true or false');
    if (to !== object.state.offer) this.objects.change(object, { offer: to as number | boolean });
  }

  private setData(participant: Participant, object: RoomObject, data: string): void {
    if (object.holder && object.holder !== participant) throw new Refused('someone else holds the object');
    this.ask(participant, object, { action: 'data', data: parseObjectData(data) });
    this.objects.setData(object, data, participant);
  }

  private checkOwned(participant: Participant, object: RoomObject): void {
    if (object.owner !== participant && this.objects.ownedBy(participant).size >= MAX_OWNED_OBJECTS)
      throw new Refused(`a member can hold or move at most ${MAX_OWNED_OBJECTS} objects at once`);
  }

  /** The room does not know where a platform is, so it cannot judge a reach from one to another. */
  private checkReach(participant: Participant, object: RoomObject, hand: HandName): void {
    const { reach } = this.rules;
    if (reach === Infinity) return;
    const { position, platform } = object.location;
    const body = latestJoints(participant);
    if (body && body.platform !== platform) return;
    if (
      !body ||
      vec3.distance(palmOf(body.joints, hand, palm).position, vec3.from(position)) > reach * body.scale
    )
      throw new Refused(`the object is out of reach: the limit is ${reach} m`);
  }

  /** Throws unless the app allows it, and has left the object as it was. */
  private ask(
    { client }: Participant,
    object: RoomObject | undefined,
    attempt: Omit<ObjectAttempt, 'client'>,
  ): void {
    const before = object?.state.placement;
    const answer: unknown = this.rules.allow?.({ client, id: object?.state.id, ...attempt });
    if (answer instanceof Promise) throw new TypeError('objects.allow must answer at once, with no promise');
    if (typeof answer === 'string') throw new Refused(answer);
    const isGone =
      object && (this.objects.byId.get(object.state.id) !== object || object.state.placement !== before);
    if (answer === false || isGone || !this.context.participants.of(client))
      throw new Refused(
        `the room does not allow this ${attempt.action === 'data' ? 'change' : attempt.action}`,
      );
  }

  private timeOf({ time }: Request): number {
    const now = this.context.now();
    return Number.isFinite(time) ? clamp(time as number, now - MAX_BEHIND_MS, now + MAX_AHEAD_MS) : now;
  }
}
