import type { TopicMessage, TopicReply } from '@kinroom/core';
import type { SessionEvent } from './events.ts';

/** A client's side of one topic. */
export interface TopicFollower {
  /** All that there is now, or null for nothing, in place of all before. It comes first, and after each reconnection. */
  reset(snapshot: unknown): void;
  handle(notice: unknown): void;
}

/** Passes the room's topics to those who follow them, and asks the room for things. A page and a bot each have one. */
export class TopicClient {
  /** Called when a topic that nobody follows has something to tell, which is kept until someone does. */
  onUnfollowed: (topic: string) => void = () => {};
  private readonly post: (message: TopicMessage) => unknown;
  private readonly followers = new Map<string, TopicFollower>();
  /** By topic: its snapshot, and then its notices. */
  private readonly unread = new Map<string, unknown[]>();
  private readonly requests = new Map<number, (reply: TopicReply) => void>();
  private lastNumber = 0;

  /** `post` throws or rejects if it cannot send. */
  constructor(post: (message: TopicMessage) => unknown) {
    this.post = post;
  }

  follow(topic: string, follower: TopicFollower): void {
    const [snapshot = null, ...notices] = this.unread.get(topic) ?? [];
    this.unread.delete(topic);
    this.followers.set(topic, follower);
    follower.reset(snapshot);
    for (const notice of notices) follower.handle(notice);
  }

  /** Drops all of a topic, such as one that only a later client knows. */
  ignore(topic: string): void {
    this.follow(topic, { reset() {}, handle() {} });
  }

  /** Resolves after the notices that the room sent before its answer. Rejects with its refusal, or at a drop. */
  async request<Value = void>(topic: string, body: unknown): Promise<Value> {
    const number = ++this.lastNumber;
    const answered = new Promise<TopicReply>((resolve) => this.requests.set(number, resolve));
    try {
      await this.post([topic, body, number]);
      const { refusal, value } = await answered;
      if (refusal !== undefined) throw new Error(refusal);
      return value as Value;
    } finally {
      this.requests.delete(number);
    }
  }

  /** For what needs no answer. It rejects only if it was not sent. */
  async send(topic: string, body: unknown): Promise<void> {
    await this.post([topic, body]);
  }

  /** Give it every event of the session. */
  handleEvent(event: SessionEvent | { type: 'bridgeFrame' | 'voice' | 'error' }): void {
    if (event.type === 'joined') for (const early of event.topics) this.handleEvent(early);
    else if (event.type === 'reconnecting' || event.type === 'lost')
      this.abort('the connection to the room was lost');
    else if (event.type !== 'topic') return;
    else if (Array.isArray(event.message)) this.handleMessage(event.message);
    else for (const [topic, snapshot] of Object.entries(event.message)) this.reset(topic, snapshot);
  }

  /** Rejects the requests that wait. */
  abort(refusal: string): void {
    for (const resolve of this.requests.values()) resolve({ refusal });
  }

  private reset(topic: string, snapshot: unknown): void {
    const follower = this.followers.get(topic);
    if (follower) return follower.reset(snapshot);
    this.unread.set(topic, [snapshot]);
    if (snapshot !== null) this.onUnfollowed(topic);
  }

  private handleMessage([topic, body, number]: TopicMessage): void {
    if (number !== undefined) return this.requests.get(number)?.(body as TopicReply);
    const follower = this.followers.get(topic);
    if (follower) return follower.handle(body);
    this.unread.get(topic)?.push(body);
    this.onUnfollowed(topic);
  }
}
