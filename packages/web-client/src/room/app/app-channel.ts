import type { Schema, StateCallbackStrategy } from '@colyseus/schema';
import { Emitter } from '@kinroom/core';
import { Inbox, unwrap, type MessageType, type WorkerEvent } from '@kinroom/solver-worker';
import type { WorkerClient } from '../../worker/worker-client.ts';
import type { AppState } from './app-state.ts';

/** The side of a room that reaches an app's own state and messages, under the names that Colyseus gives them. */
export class AppChannel<State, Events extends { error: Error }> extends Emitter<Events> {
  /** @internal */
  protected readonly worker: WorkerClient;
  private readonly appState: AppState;
  private readonly inbox = new Inbox();

  /** @internal */
  constructor(worker: WorkerClient, appState: AppState) {
    super();
    this.worker = worker;
    this.appState = appState;
    appState.onError = (error) => this.emit('error', error);
  }

  /** Your own room state, as the server last sent it. Undefined unless the room has state of its own. */
  get state(): State {
    return this.appState.mirror?.state as State;
  }

  /**
   * Listens for changes to `state`, as Colyseus's `Callbacks.get(room)` does. Listeners last through
   * reconnections. Throws if the room has no state of its own.
   */
  get callbacks(): StateCallbackStrategy<State & Schema> {
    const { mirror } = this.appState;
    if (!mirror) throw new Error('the room has no state of its own');
    return mirror.callbacks as unknown as StateCallbackStrategy<State & Schema>;
  }

  /** Calls the listener after each change to `state`. Returns a function that removes it. */
  onStateChange(listener: (state: State) => void): () => void {
    return this.appState.on('change', (state) => listener(state as State));
  }

  /** Listens for the messages whose type has no listener. Returns a function that removes the listener. */
  onMessage(type: '*', listener: (type: MessageType, payload: unknown) => void): () => void;
  /** Listens for one type of message from your room class. Returns a function that removes the listener. */
  onMessage<Payload = unknown>(type: MessageType, listener: (payload: Payload) => void): () => void;
  onMessage(type: MessageType, listener: (...values: never[]) => void): () => void {
    return this.inbox.on(type, listener);
  }

  /**
   * Sends a message to your room class. Rejects, sending nothing, if it is over the server's `messageBytes`,
   * or its type is one of kinroom's own, 100 to 127.
   */
  send(type: MessageType, payload?: unknown): Promise<void> {
    return this.worker.ask(() => this.worker.api.send(type, payload));
  }

  /** Like `send`, for bytes that you have encoded yourself. */
  sendBytes(type: MessageType, bytes: Uint8Array): Promise<void> {
    return this.worker.ask(() => this.worker.api.sendBytes(type, bytes));
  }

  /** Like `send`, but resolves to what your handler returns. `timeout` is in milliseconds, 10,000 by default. */
  async request<Reply = unknown>(
    type: MessageType,
    payload?: unknown,
    options?: { timeout?: number },
  ): Promise<Reply> {
    return unwrap<unknown>(
      await this.worker.ask(async () => this.worker.api.request(type, payload, options)),
    ) as Reply;
  }

  /** @internal */
  protected handleAppEvent(event: Extract<WorkerEvent, { type: 'message' | 'state' }>): void {
    if (event.type === 'state') this.appState.handle(event.state);
    else this.inbox.deliver(event.messageType, event.payload);
  }

  protected override removeAllListeners(): void {
    super.removeAllListeners();
    this.inbox.clear();
  }
}
