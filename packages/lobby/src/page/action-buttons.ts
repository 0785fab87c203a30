import type { Things } from '../things/things.ts';
import type { Visit } from '../visit/visit.ts';
import { byId, isTyping, setText } from './dom.ts';

const REVIEW_MS = 200;
/** Metres from a seat at which its button shows. */
const SEAT_REACH = 2;

type Action = readonly [label: string, act: () => unknown];

/** Buttons and keys to sit, stand, take and put down, for whoever does not click the scene. Each works only while it shows. */
export function actionButtons(visit: Visit, things: Things): void {
  const { seating } = visit;
  const offers: Record<string, () => Action | undefined> = {
    seat() {
      if (seating.isSitting) return ['Stand up', () => seating.stand()];
      const seat = seating.nearest(SEAT_REACH);
      return seat && ['Sit down', () => seating.sit(seat)];
    },
    thing() {
      const { kind, object, isHeld } = things.atHand() ?? {};
      if (!object) return undefined;
      return isHeld ? ['Let go', () => object.release()] : [`Take the ${kind}`, () => object.grab()];
    },
  };
  for (const [id, offer] of Object.entries(offers)) {
    const button = byId(id);
    let action: Action | undefined;
    setInterval(() => {
      action = offer();
      button.hidden = !action;
      if (action) setText(button.firstElementChild!, action[0]);
    }, REVIEW_MS);
    button.onclick = () => void (action && visit.attempt(action[1]));
    addEventListener('keydown', (event) => {
      const { code, repeat, ctrlKey, metaKey, altKey } = event;
      if (
        code === `Key${button.ariaKeyShortcuts}` &&
        !(isTyping(event) || repeat || ctrlKey || metaKey || altKey)
      )
        button.click();
    });
  }
}
