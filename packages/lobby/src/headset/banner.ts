import type { XrInputs } from '@kinroom/web-client';
import type { ChatLine } from '../visit/chat.ts';
import { isolated, nameOf, type Visit } from '../visit/visit.ts';
import { HEADSET_COLOURS } from '../world/floor-plan.ts';
import { MICROPHONE_STATES } from './menu.ts';
import { Panel } from './panel.ts';
import { LazyHeading, placeBefore } from './placing.ts';

const HINT =
  'For the menu, press B or Y. With bare hands, look at the back of your left wrist and tap the button.';
const HINT_SECONDS = 12;
const REMINDER_SECONDS = 4;

/** A strip of status text in the headset: how to open the menu, a dropped connection, the microphone, a line of chat, any notice. */
export class Banner extends Panel {
  private readonly visit: Visit;
  private readonly heading = new LazyHeading();
  private text = '';
  private passing = '';
  private secondsLeft = 0;
  private line: ChatLine | undefined;
  private microphone: Visit['microphone'] = 'off';

  constructor(visit: Visit) {
    super('banner', 1024, 144, 0.62);
    this.visit = visit;
    // Its writer may be out of view.
    visit.onChange(() => {
      const line = visit.chat?.lines.at(-1);
      if (!line || line.time <= (this.line?.time ?? 0)) return;
      this.line = line;
      [this.passing, this.secondsLeft] = [
        `${isolated(nameOf(line))}: ${isolated(line.text)}`,
        REMINDER_SECONDS,
      ];
    });
  }

  greet(): void {
    this.heading.reset();
    this.microphone = this.visit.microphone;
    [this.passing, this.secondsLeft] = [HINT, HINT_SECONDS];
  }

  /** It hides while the menu is open, since that shows the same things. */
  update(inputs: XrInputs, isMenuOpen: boolean, seconds: number): void {
    const { phase, notice, microphone } = this.visit;
    if (microphone !== this.microphone)
      [this.passing, this.secondsLeft] = [MICROPHONE_STATES[microphone], REMINDER_SECONDS];
    this.microphone = microphone;
    this.secondsLeft = isMenuOpen ? 0 : this.secondsLeft - seconds;
    const isWell = phase === 'present';
    const text = isWell ? notice || (this.secondsLeft > 0 ? this.passing : '') : this.visit.status;
    this.visible = text !== '' && !isMenuOpen;
    if (!this.visible) return this.heading.reset();
    placeBefore(this, inputs.head, this.heading.follow(inputs, seconds), -0.35, 0.8);
    if (text === this.text) return;
    this.text = text;
    this.show([
      {
        label: text,
        size: 36,
        align: 'center',
        colour: isWell ? HEADSET_COLOURS.text : HEADSET_COLOURS.danger,
        box: [36, 12, 952, 120],
      },
    ]);
  }
}
