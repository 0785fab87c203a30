import { XR_OPTIONAL_FEATURES } from '@kinroom/web-client';
import type { WebGLRenderer } from 'three';

/** Makes the button start and end an XR session, or say why it cannot. */
export async function offerVr(
  button: HTMLButtonElement,
  renderer: WebGLRenderer,
  report: (problem: string) => void,
): Promise<void> {
  const { xr } = navigator;
  if (!xr || !(await xr.isSessionSupported('immersive-vr').catch(() => false))) {
    button.textContent = isSecureContext ? 'Enter VR (no headset found)' : 'Enter VR (needs HTTPS)';
    return;
  }
  const toggle = async (): Promise<void> => {
    const running = renderer.xr.getSession();
    if (running) return running.end();
    const session = await xr.requestSession('immersive-vr', { optionalFeatures: [...XR_OPTIONAL_FEATURES] });
    try {
      await renderer.xr.setSession(session);
    } catch (error) {
      // Left open, it would show nothing and hide the page's message.
      session.end().catch(reportError);
      throw error;
    }
  };
  button.disabled = false;
  button.addEventListener('click', () => {
    toggle().catch((error: Error) => report(`VR did not start: ${error.message}`));
  });
  renderer.xr.addEventListener('sessionstart', () => (button.textContent = 'Exit VR'));
  renderer.xr.addEventListener('sessionend', () => (button.textContent = 'Enter VR'));
}
