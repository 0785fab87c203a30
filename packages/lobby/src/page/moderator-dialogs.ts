import { MAX_REASON_LENGTH } from '@kinroom/core/public';
import {
  BAN_SECONDS,
  DEFAULT_BAN_SECONDS,
  DOUBLE_PRESS_MS,
  lengthText,
  sentenceOf,
  type ModeratorTools,
  type Person,
} from '../moderation/moderator-tools.ts';
import { timeText } from '../visit/durations.ts';
import { nameOf } from '../visit/names.ts';
import { invitationAdvice, linkTo } from '../visit/page-url.ts';
import { copied, element, setText } from './dom.ts';

const INVITATION_SECONDS = [3600, 86_400, 7 * 86_400];

const quiet = (text = ''): HTMLElement => element('p', { className: 'quiet' }, text);
const field = (label: string, control: HTMLElement): HTMLElement =>
  element('label', { className: 'field' }, label, control);

function lengthPicker(lengths: number[], chosen: number): HTMLSelectElement {
  const options = lengths.map(
    (seconds) => new Option(lengthText(seconds), String(seconds), false, seconds === chosen),
  );
  return element('select', {}, ...options);
}

/** A modal form, which also closes with the visit. `submit` returns true to keep it open. */
function openDialog(
  tools: ModeratorTools,
  title: (string | Node)[],
  body: HTMLElement[],
  submitButton: HTMLButtonElement,
  submit: () => boolean | void,
): void {
  const cancel: HTMLElement = element('button', { type: 'button', onclick: () => dialog.close() }, 'Cancel');
  const form = element(
    'form',
    {},
    element('h2', { id: 'dialog-title' }, ...title),
    ...body,
    element('div', { className: 'row' }, cancel, submitButton),
  );
  const dialog: HTMLDialogElement = element('dialog', { className: 'card moderating' }, form);
  const openedAt = performance.now();
  const stopWatching = tools.room.on(
    'connection',
    (state) => /^(left|disconnected)$/.test(state) && dialog.close(),
  );
  dialog.setAttribute('aria-labelledby', 'dialog-title');
  // A double click or a double tap on a row must not land here.
  dialog.addEventListener(
    'click',
    (event) => {
      if (event.detail === 0 || event.timeStamp - openedAt > DOUBLE_PRESS_MS) return;
      event.preventDefault();
      event.stopPropagation();
    },
    true,
  );
  // Keys here must not walk, emote or close the panel behind.
  dialog.onkeydown = (event) => {
    event.stopPropagation();
    if (event.repeat && event.key === 'Enter') event.preventDefault();
  };
  dialog.onclose = () => (stopWatching(), dialog.remove());
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!submit()) dialog.close();
  };
  document.body.append(dialog);
  dialog.showModal();
  // Not a field, in which a second Enter would confirm, and which would bring up a phone's keyboard.
  cancel.focus();
}

const reasonInput = (): HTMLInputElement =>
  element('input', {
    maxLength: MAX_REASON_LENGTH,
    dir: 'auto',
    autocomplete: 'off',
    placeholder: 'Optional',
  });
const REASON_LABEL = `Reason that they will see (up to ${MAX_REASON_LENGTH} characters)`;

export function confirmKick(tools: ModeratorTools, person: Person): void {
  const reason = reasonInput();
  const advice = tools.isLocked
    ? 'They cannot come back while the room is locked.'
    : 'They can join again at once.';
  openDialog(
    tools,
    ['Send out ', element('bdi', {}, nameOf(person)), '?'],
    [field(REASON_LABEL, reason), quiet(advice)],
    element('button', { className: 'danger' }, 'Send out'),
    () => void tools.kick(person, reason.value),
  );
}

export function confirmBan(tools: ModeratorTools, person: Person): void {
  const [reason, length] = [reasonInput(), lengthPicker(BAN_SECONDS, DEFAULT_BAN_SECONDS)];
  const address = element('input', { type: 'checkbox' });
  openDialog(
    tools,
    ['Ban ', element('bdi', {}, nameOf(person)), '?'],
    [
      field(REASON_LABEL, reason),
      field('How long', length),
      element('label', { className: 'switch' }, 'Ban their network address too', address),
      quiet(
        'That keeps out newcomers who share it, as in a school, for a day at most. Those here now, and moderators, still get in.',
      ),
    ],
    element('button', { className: 'danger' }, 'Ban'),
    () =>
      void tools.ban(person, {
        reason: reason.value,
        seconds: Number(length.value),
        withAddress: address.checked,
      }),
  );
}

export function changeMute(tools: ModeratorTools, person: Person, oldReason = ''): void {
  const [reason, length] = [reasonInput(), lengthPicker(BAN_SECONDS, BAN_SECONDS[0])];
  reason.value = oldReason;
  openDialog(
    tools,
    ['Keep ', element('bdi', {}, nameOf(person)), ' muted'],
    [
      field(`Reason, for moderators (up to ${MAX_REASON_LENGTH} characters)`, reason),
      field('How long', length),
    ],
    element('button', { className: 'primary' }, 'Save'),
    () => void tools.changeMute(person, reason.value, Number(length.value)),
  );
}

/** The link is shown as well as copied, since a browser may refuse a copy that comes after a wait. */
export function offerInvitation(tools: ModeratorTools, room: string): void {
  const length = lengthPicker(INVITATION_SECONDS, INVITATION_SECONDS[0]);
  const link = element('input', { readOnly: true, onfocus: () => link.select() });
  const linkField = Object.assign(field('The link', link), { hidden: true });
  const outcome = Object.assign(quiet(), { role: 'status' });
  const submit = element('button', { className: 'primary' }, 'Make a link');
  const make = async (): Promise<void> => {
    const { token, endsAt } = await tools.room.moderation.invite({ seconds: Number(length.value) });
    [link.value, linkField.hidden] = [linkTo(room, token), false];
    setText(submit.previousElementSibling!, 'Close');
    const sentences = [
      (await copied(link.value)) ? 'Copied.' : 'Copy it from here.',
      `It works until ${timeText(endsAt)}.`,
      tools.isLocked ? 'Unlock the room first.' : invitationAdvice(),
    ];
    setText(outcome, sentences.join(' '));
  };
  openDialog(
    tools,
    ['Invite guests'],
    [
      quiet('Anyone who has the link can join this room, as an ordinary member.'),
      field('It works for', length),
      linkField,
      outcome,
    ],
    submit,
    () => (make().catch((error: Error) => setText(outcome, sentenceOf(error))), true),
  );
}
