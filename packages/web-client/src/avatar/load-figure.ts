import type { Appearance } from '@kinroom/core';
import type { RenderContext } from '../render/backend.ts';
import { FigureLook } from '../render/figure/figure-look.ts';
import { Figure } from '../render/figure/figure.ts';
import { loadFigureBackend } from '../render/figure/load-backend.ts';
import type { Wardrobe } from '../wardrobe/wardrobe.ts';

/** A member's figure, with its shaders compiled. `server` is where their upload is, if they wear one. */
export async function loadFigure(
  wardrobe: Wardrobe | undefined,
  context: RenderContext,
  appearance: Appearance,
  isWhole: boolean,
  server: string,
  signal: AbortSignal,
): Promise<Figure> {
  if (!wardrobe) throw new Error('the room has no wardrobe');
  const url = isWhole ? wardrobe.avatarUrl(appearance) : undefined;
  const { profile } = wardrobe.manifest.avatars.find(({ id }) => id === appearance.avatar) ?? {};
  const options = { renderer: context.renderer, profile, mode: appearance.mode, signal };
  const loading =
    isWhole && appearance.upload
      ? Figure.uploaded(server, appearance.upload, options)
      : url
        ? Figure.whole(url, options)
        : Figure.dressed(wardrobe, appearance);
  const [figure, backend] = await Promise.all([loading, loadFigureBackend(context.renderer)]);
  figure.look = new FigureLook(figure, backend);
  if (!signal.aborted) await context.backend.compile(figure, context);
  return figure;
}
