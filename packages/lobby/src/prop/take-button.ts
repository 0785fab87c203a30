const LABELS = { take: 'Take the staff', put: 'Put the staff back' };

/** The page's button for the staff, and its key. Both work only while it shows. */
export class TakeButton {
  private readonly element = document.querySelector<HTMLButtonElement>('#staff')!;
  private action: keyof typeof LABELS | undefined;

  constructor(press: () => void) {
    this.element.addEventListener('click', press);
    addEventListener('keydown', ({ code, target, repeat, ctrlKey, metaKey, altKey }) => {
      const isTyping = target instanceof HTMLElement && target.matches('input, textarea, select');
      if (code === 'KeyF' && this.action && !(isTyping || repeat || ctrlKey || metaKey || altKey)) press();
    });
  }

  offer(action: keyof typeof LABELS | undefined): void {
    if (action === this.action) return;
    this.action = action;
    this.element.hidden = !action;
    if (action) this.element.firstElementChild!.textContent = LABELS[action];
  }
}
