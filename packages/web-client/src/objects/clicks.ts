import { Vector2 } from 'three';

/** Pixels. A pointer that has gone farther is dragging the view. */
const SLOP = { mouse: 5, touch: 12 };
const LONG_PRESS_MS = 450;

export interface ClickListener {
  /** `at` is from -1 to 1 across the canvas, and up it. Returning true keeps the click from other listeners. */
  click(at: Vector2, isLong: boolean): boolean | void;
  /** Whether it gets a click before those that are not. */
  isFirst?: boolean;
  /** Whether a long press means something now. If so, it opens no menu. */
  wantsLongPress(): boolean;
}

/** Tells clicks, taps and long presses from drags. It stops no event, so a drag still turns the view. */
export function listenForClicks(canvas: HTMLElement, listener: ClickListener, signal: AbortSignal): void {
  let press: PointerEvent | undefined;
  let travel = 0;
  const on = (
    type: `pointer${'down' | 'move' | 'up' | 'cancel'}` | 'contextmenu',
    handle: (event: PointerEvent) => unknown,
  ): void => canvas.addEventListener(type, handle, { signal, capture: listener.isFirst });

  on('pointerdown', (event) => {
    // A second finger makes it a gesture.
    press = event.isPrimary && event.button === 0 ? event : undefined;
    travel = 0;
  });
  on('pointermove', ({ pointerId, clientX, clientY, movementX, movementY }) => {
    if (pointerId !== press?.pointerId) return;
    if (document.pointerLockElement) travel += Math.hypot(movementX, movementY);
    else travel = Math.hypot(clientX - press.clientX, clientY - press.clientY);
    if (travel > (press.pointerType === 'mouse' ? SLOP.mouse : SLOP.touch)) press = undefined;
  });
  on('pointercancel', () => (press = undefined));
  on('contextmenu', (event) => press && listener.wantsLongPress() && event.preventDefault());
  on('pointerup', (event) => {
    const { pointerId, clientX, clientY, timeStamp } = event;
    if (pointerId !== press?.pointerId) return;
    const isLong = timeStamp - press.timeStamp >= LONG_PRESS_MS;
    press = undefined;
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const at = new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
    if (document.pointerLockElement) at.set(0, 0);
    if (!event.defaultPrevented && listener.click(at, isLong)) event.preventDefault();
  });
}
