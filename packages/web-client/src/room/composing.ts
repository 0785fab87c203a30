// Shows what sources, the microphone and expressions give.
import { SourceComposer } from '../input/sources/source-composer.ts';
import type { Feature, FeatureContext } from './feature.ts';

export function start({ tracking: { mixer } }: FeatureContext): Feature {
  mixer.composer ??= new SourceComposer(mixer);
  return {};
}
