import { visibleParts, type Appearance } from '@kinroom/core';
import type { RenderContext } from '../render/backend.ts';
import type { Crowd } from '../render/crowd/crowd.ts';
import type { CrowdPart } from '../render/crowd/part-draws.ts';
import type { Figure } from '../render/figure/figure.ts';
import type { Wardrobe } from '../wardrobe/wardrobe.ts';

/** Loads what an appearance is drawn with, and compiles its shaders, so that showing it stalls no frame. */
export class AvatarLoader {
  /** Undefined until the room's wardrobe has loaded. */
  wardrobe: Wardrobe | undefined;
  /** Resolves when a wardrobe that is to replace it has come, or has failed to. */
  newWardrobe: Promise<void> | undefined;
  /** What shows while no outfit can. It is skinned to the crowd's skeleton. */
  mannequin: CrowdPart;
  private readonly context: RenderContext;
  private readonly crowd: Crowd;
  private readonly compiled = new Map<CrowdPart, Promise<unknown>>();
  private isDisposed = false;

  constructor(context: RenderContext, crowd: Crowd, wardrobe: Wardrobe | undefined, mannequin: CrowdPart) {
    this.context = context;
    this.crowd = crowd;
    this.wardrobe = wardrobe;
    this.mannequin = mannequin;
  }

  /** The outfit's parts, for the crowd to draw. With no wardrobe, the mannequin. */
  async loadParts(appearance: Appearance): Promise<readonly CrowdPart[]> {
    if (this.newWardrobe) await this.newWardrobe;
    const { wardrobe } = this;
    if (!wardrobe) return [this.mannequin];
    const entries = visibleParts(wardrobe.manifest, appearance);
    return Promise.all(entries.map(async ({ id }) => this.compilePart(await wardrobe.part(id))));
  }

  /** A figure of the appearance's whole avatar if `isWhole`, or else of its outfit. The caller disposes of it. */
  async loadFigure(
    appearance: Appearance,
    isWhole: boolean,
    server: string,
    signal: AbortSignal,
  ): Promise<Figure> {
    const { loadFigure } = await import('./load-figure.ts');
    return loadFigure(this.wardrobe, this.context, appearance, isWhole, server, signal);
  }

  /** Keeps parts that are still loading from being added to a crowd that has been disposed of. */
  dispose(): void {
    this.isDisposed = true;
  }

  private async compilePart(part: CrowdPart): Promise<CrowdPart> {
    if (this.isDisposed) return part;
    if (!this.compiled.has(part)) {
      const { context } = this;
      const batches = this.crowd.drawsOf(part).flatMap((level) => level.batches);
      for (const { morphs } of batches) if (morphs) context.renderer.initTexture(morphs);
      this.compiled.set(part, Promise.all(batches.map((batch) => context.backend.compile(batch, context))));
    }
    await this.compiled.get(part);
    return part;
  }
}
