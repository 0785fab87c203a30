// Reads the head, the hands, the body and the face in an XR session.
import { XrReader } from '../input/xr/xr-reader.ts';
import { start as startComposing } from './composing.ts';
import type { Feature, FeatureContext } from './feature.ts';

export function start(context: FeatureContext): Feature {
  const { tracking, options, emit } = context;
  tracking.xr = new XrReader(options.gripOffset);
  const composing = startComposing(context);
  let updateMultiview: (() => void) | undefined;
  // Only `super-three` has it.
  if ('isMultiview' in options.renderer.xr)
    import('./multiview.ts').then(
      ({ followMultiview }) => (updateMultiview = followMultiview(context)),
      (error: Error) => emit('error', error),
    );
  return {
    update(seconds, xrFrame) {
      composing.update?.(seconds, xrFrame);
      updateMultiview?.();
    },
  };
}
