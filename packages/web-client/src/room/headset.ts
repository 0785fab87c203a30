// Reads the head, the hands, the body and the face in an XR session.
import { XrReader } from '../input/xr/xr-reader.ts';
import { start as startComposing } from './composing.ts';
import type { Feature, FeatureContext } from './feature.ts';

export function start(context: FeatureContext): Feature {
  context.tracking.xr = new XrReader(context.options.gripOffset);
  return startComposing(context);
}
