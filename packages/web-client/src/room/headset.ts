// Reads the head, the hands and the body in an XR session.
import { XrReader } from '../input/xr/xr-reader.ts';
import type { Feature, FeatureContext } from './feature.ts';

export function start({ options, tracking }: FeatureContext): Feature {
  tracking.xr = new XrReader(options.gripOffset);
  return {};
}
