import { joinRoom, type Renderer, type Room } from '@kinroom/web-client';
import { wrap, type Remote } from 'comlink';
import { FRAME_MS } from './people.ts';
import type { TimedScene } from './timed-scene.ts';
import type { BenchWorker } from './worker.ts';

/** The real `joinRoom` and `room.update`, with a worker whose room is in memory. */
export class TimedRoom {
  room!: Room;
  api!: Remote<BenchWorker>;
  /** Of the last frame: from its start until the worker's answer, and so with any other task that ran meanwhile. */
  wallMs = 0;
  private readonly timed: TimedScene<Renderer>;
  private time = performance.now();
  /** The time that the page spends on the worker's messages, which lies outside `room.update`. */
  private answersMs = 0;

  private constructor(timed: TimedScene<Renderer>) {
    this.timed = timed;
  }

  /** Uploaded avatars are fetched from `url`. */
  static async join(timed: TimedScene<Renderer>, url = 'http://memory'): Promise<TimedRoom> {
    const { renderer, scene, camera } = timed;
    const made = new TimedRoom(timed);
    made.api = wrap<BenchWorker>(made.lendWorker());
    made.room = await joinRoom({ url, room: 'bench', renderer, scene, camera, desktopControls: false });
    made.room.on('error', reportError);
    return made;
  }

  /** Resolves to the main thread's milliseconds. */
  readonly frame = async (): Promise<number> => {
    const start = performance.now();
    this.answersMs = 0;
    const ms = this.timed.time(() =>
      this.room.update((this.time = Math.max(this.time + FRAME_MS, start - 500))),
    );
    // Answers come in order, so the frame's has come by then.
    await this.api.ping();
    this.wallMs = performance.now() - start;
    await this.timed.finish();
    return ms + this.answersMs;
  };

  /** The next worker that the page asks for is this one. */
  private lendWorker(): Worker {
    const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    const listen = worker.addEventListener.bind(worker);
    worker.addEventListener = (type: string, listener: EventListener): void =>
      listen(type, (event) => {
        const start = performance.now();
        listener(event);
        this.answersMs += performance.now() - start;
      });
    const real = Worker;
    globalThis.Worker = new Proxy(real, { construct: () => ((globalThis.Worker = real), worker) });
    return worker;
  }
}
