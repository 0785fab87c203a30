import type { Room } from '@kinroom/web-client';
import type { Webcam } from '@kinroom/web-client/webcam';
import { WEBCAM_MESSAGES } from '../visit/error-messages.ts';
import type { Visit } from '../visit/visit.ts';
import { byId, setText } from './dom.ts';

/** The button that turns the webcam on and off, and the preview that shows while it is on. */
export function webcamButton(visit: Visit): void {
  const button = byId('webcam');
  const preview = byId('webcam-preview');
  const webcams = new WeakMap<Room, Webcam>();
  const current = (): Webcam | undefined => visit.room && webcams.get(visit.room);
  const isOn = (): boolean => ['starting', 'on'].includes(current()?.state ?? 'off');

  function refresh(): void {
    const webcam = current();
    button.ariaPressed = String(isOn());
    preview.hidden = !isOn();
    const found = webcam?.seesFace ? 'Only you see this picture' : 'No face in view';
    setText(byId('webcam-status'), webcam?.state === 'on' ? found : 'Starting…');
  }

  async function create(room: Room): Promise<Webcam> {
    const { Webcam } = await import('@kinroom/web-client/webcam');
    const webcam = webcams.get(room) ?? new Webcam(room);
    if (webcams.has(room)) return webcam;
    webcams.set(room, webcam);
    byId('webcam-picture').replaceChildren(webcam.video);
    let before: { face: boolean; gaze: boolean } | undefined;
    webcam.on('face', refresh);
    webcam.on('state', (state) => {
      // The button is the consent to share, and only for as long as the camera is on.
      const { share } = room;
      const { face, gaze } = share;
      if (state === 'on') share.face = share.gaze = true;
      else if (before) Object.assign(share, { face: face && before.face, gaze: gaze && before.gaze });
      before = state === 'on' ? { face, gaze } : undefined;
      if (room === visit.room) visit.say(WEBCAM_MESSAGES[state] ?? '');
    });
    return webcam;
  }

  button.onclick = () =>
    void visit.attempt(async () => {
      if (isOn()) return current()?.stop();
      const webcam = visit.room && (await create(visit.room));
      // Its `state` event tells why it could not start.
      await webcam?.start().catch(console.warn);
    });
  byId('webcam-picture').onclick = () => current()?.recalibrate();
  visit.onChange(refresh);
}
