declare function reportError(error: unknown): void;

type Listener = (...values: never[]) => void;

/** Typed events. A listener that throws stops neither the other listeners nor the code that emits. */
export class Emitter<Events> {
  private readonly listeners = new Map<keyof Events, Set<Listener>>();
  /** @internal Told of each new listener. */
  declare protected onListen?: (type: keyof Events) => void;

  /** Listens for an event. Returns a function that removes the listener. */
  on<Type extends keyof Events>(type: Type, listener: (value: Events[Type]) => void): () => void {
    const listeners = this.listeners.get(type) ?? new Set();
    this.listeners.set(type, listeners.add(listener));
    this.onListen?.(type);
    return () => listeners.delete(listener);
  }

  /** @internal */
  protected hasListeners(type: keyof Events): boolean {
    return !!this.listeners.get(type)?.size;
  }

  /** An `error` event with no listener is reported as an uncaught error, so that it shows in the console. */
  protected emit<Type extends keyof Events>(type: Type, value: Events[Type]): void {
    if (!this.callListeners(type, value) && type === 'error') this.reportUncaught(value);
  }

  protected removeAllListeners(): void {
    this.listeners.clear();
  }

  /** @internal Returns whether there were any. One that is added meanwhile waits for the next event. */
  protected callListeners(type: keyof Events, ...values: unknown[]): boolean {
    const listeners = this.listeners.get(type);
    if (!listeners?.size) return false;
    for (const listener of Array.from(listeners)) {
      try {
        if (listeners.has(listener)) listener(...(values as never[]));
      } catch (error) {
        this.reportUncaught(error);
      }
    }
    return true;
  }

  /** @internal Node has no `reportError`, so an emitter that runs there overrides this. */
  protected reportUncaught(error: unknown): void {
    reportError(error);
  }
}
