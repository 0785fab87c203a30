import {
  ByteReader,
  ByteWriter,
  Emitter,
  MAX_OWNED_OBJECTS,
  MotionSample,
  OBJECTS_TOPIC,
  OBJECT_MOTION_MS,
  readMotionRecord,
  spawnOf,
  writeMotionRecord,
  type ObjectNotice,
  type ObjectState,
  type SpawnOptions,
  vec3,
  type Vec3,
} from '@kinroom/core';
import type { TopicFollower } from '../../session/topic-client.ts';
import type { ObjectHost } from './host.ts';
import { ObjectReplica, type ReplicaContext } from './object-replica.ts';
import { ObjectRequests } from './requests.ts';
import type { SharedObjectEvents, SharedObjects } from './types.ts';

const sample = new MotionSample();
const message = new ByteWriter();

const at = { x: 0, y: 0, z: 0 };
const pace = { x: 0, y: 0, z: 0 };

function read(out: typeof at, from: Vec3): typeof at {
  out.x = from[0];
  out.y = from[1];
  out.z = from[2];
  return out;
}

/** A client's side of the `objects` topic. It has no frame loop: an object works out where it is when it is asked. */
export class ObjectModel<Member>
  extends Emitter<SharedObjectEvents<Member>>
  implements SharedObjects<Member>, TopicFollower
{
  floorHeight: SharedObjects<Member>['floorHeight'];
  collide: SharedObjects<Member>['collide'];
  private readonly context: ReplicaContext<Member>;
  private readonly byId = new Map<string, ObjectReplica<Member>>();
  private readonly byNumber = new Map<number, ObjectReplica<Member>>();
  /** The objects that this client moves, each with the time of its last record. */
  private readonly streamed = new Map<ObjectReplica<Member>, number>();
  private isStreaming = false;

  constructor(host: ObjectHost<Member>) {
    super();
    this.context = {
      host,
      requests: new ObjectRequests(host),
      floorHeight: (position) => this.floorHeight?.(position[0], position[1], position[2]),
      collide: (position, velocity, object) => {
        if (!this.collide) return false;
        this.collide(read(at, position), read(pace, velocity), object);
        if (!Number.isFinite(at.x + at.y + at.z + pace.x + pace.y + pace.z)) return false;
        vec3.set(position, at.x, at.y, at.z);
        vec3.set(velocity, pace.x, pace.y, pace.z);
        return true;
      },
      emit: (type, object) => {
        if (this.byId.get(object.id) === object) this.emit(type, object);
      },
      stream: (object) => {
        this.streamed.set(object, -Infinity);
        this.scheduleStream();
      },
    };
  }

  get size(): number {
    return this.byId.size;
  }

  [Symbol.iterator](): MapIterator<ObjectReplica<Member>> {
    return this.byId.values();
  }

  get(id: string): ObjectReplica<Member> | undefined {
    return this.byId.get(id);
  }

  async spawn(options: SpawnOptions = {}): Promise<ObjectReplica<Member>> {
    const id = await this.context.requests.send<string>({ action: 'spawn', ...spawnOf(options) });
    const object = this.byId.get(id);
    if (!object) throw new Error(`${JSON.stringify(id)} was removed as soon as it was made`);
    return object;
  }

  reset(snapshot: unknown): void {
    const states = new Map(((snapshot ?? []) as ObjectState[]).map((state) => [state.id, state]));
    this.streamed.clear();
    for (const object of this) if (!object.isSameAs(states.get(object.id))) this.delete(object);
    // A room that was made anew numbers its objects afresh.
    this.byNumber.clear();
    for (const state of states.values()) {
      const object = this.byId.get(state.id);
      if (object) {
        this.byNumber.set(state.number, object);
        object.reset(state);
      } else this.add(state);
    }
  }

  handle(body: unknown): void {
    if (body instanceof Uint8Array) return this.handleMotion(body);
    const notice = body as ObjectNotice;
    if (notice[0] === 'spawn') return this.add(notice[1]);
    const object = this.byId.get(notice[1]);
    if (object && notice[0] === 'change') object.apply(notice[2]);
    else if (object && notice[0] === 'remove') this.delete(object);
  }

  /** Takes the records of one bundle. */
  private handleMotion(bytes: Uint8Array): void {
    for (const reader = new ByteReader(bytes); !reader.done;) {
      const object = this.byNumber.get(readMotionRecord(reader, sample));
      if (object && !object.isMine) object.view.addSample(sample);
    }
  }

  /** Stops moving objects. */
  dispose(): void {
    this.streamed.clear();
    this.context.requests.abort();
    this.removeAllListeners();
  }

  protected override reportUncaught(error: unknown): void {
    this.context.host.reportError(error);
  }

  private add(state: ObjectState): void {
    const object = new ObjectReplica(this.context, state);
    this.byId.set(object.id, object);
    this.byNumber.set(object.number, object);
    this.emit('spawn', object);
  }

  private delete(object: ObjectReplica<Member>): void {
    this.byId.delete(object.id);
    this.byNumber.delete(object.number);
    this.streamed.delete(object);
    this.emit('remove', object);
  }

  /** On a timer, so that a throw lands even on a page that draws no frames. */
  private scheduleStream(): void {
    if (this.isStreaming || this.streamed.size === 0) return;
    this.isStreaming = true;
    this.context.host.clock.after(OBJECT_MOTION_MS, () => {
      this.isStreaming = false;
      this.scheduleStream();
      this.stream();
    });
  }

  private stream(): void {
    const { streamed } = this;
    // A listener to `rest` may throw it again.
    for (const object of streamed.keys())
      if (!object.fly() && !(object.isMine && object.isMoving)) streamed.delete(object);
    let count = 0;
    message.clear();
    for (const [object, sentTime] of streamed) {
      const motion = object.view.ownMotion;
      if (motion.time <= sentTime || ++count > MAX_OWNED_OBJECTS) continue;
      streamed.set(object, motion.time);
      writeMotionRecord(message, object.number, motion);
    }
    // Records that cannot be sent are dropped, since they would be stale.
    if (count > 0) this.context.host.topics.send(OBJECTS_TOPIC, message.view().slice()).catch(() => {});
  }
}
