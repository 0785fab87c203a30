// The parts of a room whose code is downloaded only if the app or the room uses them.
import type { Feature, FeatureContext } from './feature.ts';
import type * as SmallFeatures from './small-features.ts';

type Start<Started extends Feature = Feature> = (context: FeatureContext) => Started;

const small =
  <N extends keyof typeof SmallFeatures>(name: N) =>
  async (): Promise<{ start: (typeof SmallFeatures)[N] }> => ({
    start: (await import('./small-features.ts'))[name],
  });

/** A feature with the name of a topic is loaded as soon as that topic has something to tell. */
const LOADERS = {
  hands: () => import('./hands.ts'),
  headset: () => import('./headset.ts'),
  composing: () => import('./composing.ts'),
  data: small('data'),
  emotes: small('emotes'),
  moves: small('moves'),
  objects: () => import('./objects.ts'),
  poseHooks: small('poseHooks'),
  recordings: () => import('./recordings.ts'),
  scale: small('scale'),
  spectators: small('spectators'),
  seats: () => import('./seats/seats.ts'),
  touches: small('touches'),
  voice: () => import('./hearing.ts'),
} satisfies Record<string, () => Promise<{ start: Start }>>;

type Name = keyof typeof LOADERS;
type FeatureOf<N extends Name> = ReturnType<Awaited<ReturnType<(typeof LOADERS)[N]>>['start']>;

const isFeature = (name: string): name is Name => Object.hasOwn(LOADERS, name);
const downloaded = new Map<Name, Start>();

async function download(name: Name): Promise<void> {
  downloaded.set(name, (await LOADERS[name]()).start);
}

/** Gets the code of these topics, so that a room can start with them at once. */
export function downloadFeatures(topics: string[]): Promise<unknown> {
  return Promise.all(topics.filter(isFeature).map(download));
}

export class Features {
  private readonly context: FeatureContext;
  private readonly started = new Map<Name, Feature>();
  private isDisposed = false;

  constructor(context: Omit<FeatureContext, 'features'>) {
    this.context = { ...context, features: this };
    context.topics.onUnfollowed = (topic) => {
      if (isFeature(topic)) this.load(topic).catch((error: Error) => context.emit('error', error));
      else context.topics.ignore(topic);
    };
  }

  /** Undefined until it has loaded. */
  get<N extends Name>(name: N): FeatureOf<N> | undefined {
    return this.started.get(name) as FeatureOf<N> | undefined;
  }

  /** If its code is here, it has started by the time that this returns. */
  async load<N extends Name>(name: N): Promise<FeatureOf<N>> {
    if (!downloaded.has(name)) await download(name);
    if (this.isDisposed) throw new Error('the room has been left');
    if (!this.started.has(name)) this.started.set(name, downloaded.get(name)!(this.context));
    return this.get(name)!;
  }

  prepare(xrFrame: XRFrame | undefined): void {
    for (const feature of this.started.values()) feature.prepare?.(xrFrame);
  }

  update(seconds: number, xrFrame: XRFrame | undefined): void {
    for (const feature of this.started.values()) feature.update?.(seconds, xrFrame);
  }

  dispose(): void {
    this.isDisposed = true;
    this.context.topics.onUnfollowed = () => {};
    this.context.topics.abort('the room has been left');
    for (const feature of this.started.values()) feature.dispose?.();
    this.started.clear();
  }
}
