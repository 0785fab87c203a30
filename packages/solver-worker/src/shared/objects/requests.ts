import { OBJECTS_TOPIC, OBJECT_CHANGES, TokenBucket, costOfChange, type ObjectRequest } from '@kinroom/core';
import type { ObjectHost } from './host.ts';

const MAX_WAITING = 500;
const RETRY_MS = 50;

/** Sends a client's requests in order, no faster than the room takes them, so that an eager app is not expelled. */
export class ObjectRequests {
  private readonly host: ObjectHost<unknown>;
  private readonly rate = new TokenBucket(OBJECT_CHANGES.burst, OBJECT_CHANGES.perSecond);
  private readonly waiting: { cost: number; send: () => void; reject: (error: Error) => void }[] = [];

  constructor(host: ObjectHost<unknown>) {
    this.host = host;
  }

  send<Value = void>(request: ObjectRequest): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (this.waiting.length >= MAX_WAITING && request.action !== 'release')
        throw new Error(`too many changes to objects: ${this.rate.limit}`);
      const cost = Math.min(costOfChange('data' in request && request.data), OBJECT_CHANGES.burst);
      const send = (): void =>
        void this.host.topics.request<Value>(OBJECTS_TOPIC, request).then(resolve, reject);
      if (this.waiting.push({ cost, send, reject }) === 1) this.sendDue();
    });
  }

  /** Rejects all that has not been sent. */
  abort(): void {
    for (const { reject } of this.waiting.splice(0)) reject(new Error('the room has been left'));
  }

  private sendDue(): void {
    const { waiting, host } = this;
    while (waiting.length > 0 && this.rate.take(host.clock.now(), waiting[0].cost)) waiting.shift()!.send();
    if (waiting.length > 0) host.clock.after(RETRY_MS, () => this.sendDue());
  }
}
