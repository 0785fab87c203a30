import type { Clock } from '@kinroom/core';
import type { JoinedEvent, MemberEvent, SessionEvent, SessionListener } from './events.ts';

/** The one place where events wait: until the session's user listens, and until a new link is in use. */
export class EventQueue {
  private listener: SessionListener | undefined;
  private waiting: SessionEvent[] = [];
  private isOpen = false;
  private isReconnecting = false;

  /** Whether the room has sent state of the app's own, before `start`. */
  get hasState(): boolean {
    return this.waiting.some(({ type }) => type === 'state');
  }

  /** The topics that have something to tell, before `start`. */
  get activeTopics(): string[] {
    return this.waiting.flatMap((event) => {
      if (event.type !== 'topic') return [];
      const { message } = event;
      return Array.isArray(message)
        ? message[0]
        : Object.keys(message).filter((name) => message[name] !== null);
    });
  }

  /** Tells of the room at once. What else has come waits one more turn, in which an app can add its listeners. */
  start(listener: SessionListener, room: Omit<JoinedEvent, 'type' | 'state' | 'topics'>, clock: Clock): void {
    const state = this.take((event) => event.type === 'state').map((event) => event.state);
    this.listener = listener;
    listener({ type: 'joined', ...room, state, topics: this.take((event) => event.type === 'topic') });
    clock.after(0, () => {
      this.isOpen = true;
      this.flush();
    });
  }

  /** Changes to the roster never wait: before `start`, the `joined` event will cover them. */
  pushMember(event: MemberEvent): void {
    this.listener?.(event);
  }

  push(event: Exclude<SessionEvent, JoinedEvent | MemberEvent>): void {
    if (event.type === 'reconnecting' || event.type === 'reconnected')
      this.isReconnecting = event.type === 'reconnecting';
    if (!this.isOpen || this.isHeld(event)) this.waiting.push(event);
    else if (event.type !== 'reconnected') this.listener!(event);
    else {
      // An app finds its state current when it is told of the return, and can answer the messages that follow.
      for (const state of this.take((held) => held.type === 'state')) this.listener!(state);
      this.listener!(event);
      this.flush();
    }
  }

  /** Nothing more is delivered. */
  stop(): void {
    this.listener = () => {};
    this.waiting = [];
  }

  private isHeld({ type }: SessionEvent): boolean {
    return this.isReconnecting && (type === 'state' || type === 'message' || type === 'topic');
  }

  private flush(): void {
    const due = this.waiting.filter((event) => !this.isHeld(event));
    this.waiting = this.waiting.filter((event) => this.isHeld(event));
    for (const event of due) this.listener!(event);
  }

  private take<Taken extends SessionEvent>(isTaken: (event: SessionEvent) => event is Taken): Taken[] {
    const taken = this.waiting.filter(isTaken);
    this.waiting = this.waiting.filter((event) => !isTaken(event));
    return taken;
  }
}
