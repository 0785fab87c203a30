import { XR_OPTIONAL_FEATURES } from '@kinroom/web-client';
import type { WebGLRenderer } from 'three';
import type { Visit } from './visit/visit.ts';

/** A request that is still open after this long has brought up the browser's prompt. */
const PROMPT_MS = 400;
const WHY_ASKED = 'To talk in VR, allow the microphone now. It stays off until you turn it on.';

/** Asks for the microphone on arrival. In VR no prompt may show, and at "Enter VR" one would use up the click. */
export function askForMicrophoneBeforeVr(visit: Visit): void {
  let step: 'unasked' | 'asked' | 'prompting' | 'answered' = 'unasked';
  const refresh = (): void => {
    const { room, notice } = visit;
    // Other news clears the notice, and it must last as long as the prompt.
    if (step === 'prompting' && room && !notice) visit.say(WHY_ASKED);
    if (step !== 'unasked' || !room || room.isSpectator) return;
    step = 'asked';
    const timer = setTimeout(() => ((step = 'prompting'), refresh()), PROMPT_MS);
    void room.microphone
      .requestPermission()
      .catch(reportError)
      .finally(() => {
        clearTimeout(timer);
        step = 'answered';
        if (visit.notice === WHY_ASKED) visit.say('');
      });
  };
  visit.onChange(refresh);
  refresh();
}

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
