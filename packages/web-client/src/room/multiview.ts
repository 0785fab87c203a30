// Keeps avatars in time under `super-three`'s multiview. The feature for headsets starts it.
import type { WebGLRenderer } from 'three';
import type { MemberState } from '../avatar/member.ts';
import { MultiviewUploads } from '../render/webgl/multiview.ts';
import type { FeatureContext } from './feature.ts';

/** Returns what to call once a frame, when everyone is posed. */
export function followMultiview({ avatars, roster, emit }: FeatureContext): () => void {
  const renderer = avatars.context.renderer as WebGLRenderer;
  const uploads = new MultiviewUploads(renderer);
  const addFigure = ({ figure }: MemberState): void => {
    if (figure?.visible) uploads.addFigure(figure);
  };
  return () => {
    // It stays set after the session, and uploads stay deferred.
    if (!(renderer.xr as { isMultiview?: boolean }).isMultiview) return;
    try {
      uploads.begin(avatars.crowd);
    } catch (error) {
      emit('error', error as Error);
    }
    addFigure(roster.local);
    roster.remote.forEach(addFigure);
  };
}
