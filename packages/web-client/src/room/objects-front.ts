import { Emitter } from '@kinroom/core';
import type { SharedObjectEvents } from '@kinroom/solver-worker';
import type { Member } from '../avatar/member.ts';
import type { RoomObjects } from '../objects/types.ts';

type Events = SharedObjectEvents<Member>;
type Calls = Pick<RoomObjects, 'spawn' | 'bind' | 'bindKind' | 'enableGrabbing'>;

/** What the feature gives `room.objects` when it starts. */
export interface LoadedObjects {
  objects: Pick<RoomObjects, 'size' | 'get' | typeof Symbol.iterator>;
  calls: { [Name in keyof Calls]: (...values: Parameters<Calls[Name]>) => unknown };
}

/** `room.objects`. It is empty until the code for objects has loaded, and holds the app's listeners meanwhile. */
export class ObjectsFront extends Emitter<Events> implements RoomObjects {
  floorHeight: RoomObjects['floorHeight'];
  collide: RoomObjects['collide'];
  loaded: LoadedObjects | undefined;
  readonly spawn = this.onceLoaded('spawn');
  readonly bind = this.onceLoaded('bind');
  readonly bindKind = this.onceLoaded('bindKind');
  readonly enableGrabbing = this.onceLoaded('enableGrabbing');
  private readonly load: () => Promise<unknown>;

  constructor(load: () => Promise<unknown>) {
    super();
    this.load = load;
  }

  get size(): number {
    return this.loaded?.objects.size ?? 0;
  }

  [Symbol.iterator](): Iterator<Events['spawn']> {
    return (this.loaded?.objects ?? [])[Symbol.iterator]();
  }

  get(id: string): Events['spawn'] | undefined {
    return this.loaded?.objects.get(id);
  }

  pass(type: keyof Events, object: Events['spawn']): void {
    this.emit(type, object);
  }

  private onceLoaded<Name extends keyof Calls>(name: Name): Calls[Name] {
    return (async (...values: Parameters<Calls[Name]>) => {
      if (!this.loaded) await this.load();
      return this.loaded!.calls[name](...values);
    }) as Calls[Name];
  }
}
