// Shows what sources, the microphone and expressions give.
import { TrackerKind, type Tracker } from '@kinroom/solver-worker';
import { SourceComposer } from '../input/sources/source-composer.ts';
import type { Feature, BaseContext } from './feature.ts';

// A bridge needs composing, so they share a download.
export { BridgeSource } from '../input/sources/bridge-source.ts';

const isTracked = ({ kind }: Tracker): boolean => kind !== TrackerKind.lost;

export function start({ tracking: { mixer, sample }, worker }: BaseContext): Feature {
  mixer.composer ??= new SourceComposer(mixer);
  let hasAsked = false;
  return {
    update() {
      if (hasAsked || (sample.sourceWeight === 0 && !sample.body.some(isTracked))) return;
      hasAsked = true;
      worker.tell(async () =>
        worker.api.loadScript((await import('../worker/source-body-script-url.ts')).sourceBodyScriptUrl),
      );
    },
  };
}
