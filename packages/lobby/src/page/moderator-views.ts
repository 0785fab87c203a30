import type { ModerationLists } from '@kinroom/web-client';
import { logLine, notesOnEntry, subjectOf } from '../moderation/entry-texts.ts';
import type { ModeratorTools, Person } from '../moderation/moderator-tools.ts';
import { timeText } from '../visit/durations.ts';
import { nameOf } from '../visit/names.ts';
import { button, byId, element, setText } from './dom.ts';
import { changeMute, confirmBan, confirmKick } from './moderator-dialogs.ts';
import type { Action, Entry } from './steady-list.ts';

const EMPTY_TEXTS = {
  Here: '',
  Left: 'Nobody has left in the last hour.',
  Bans: 'Nobody is banned.',
  Mutes: 'Nobody is muted.',
  Log: 'No moderator has done anything yet.',
};
type View = keyof typeof EMPTY_TEXTS;

const banAction = (tools: ModeratorTools, person: Person): Action => [
  'Ban',
  () => confirmBan(tools, person),
  true,
];

export const removalActions = (tools: ModeratorTools, person: Person): Action[] => [
  ['Send out', () => confirmKick(tools, person)],
  banAction(tools, person),
];

const ENTRIES: Record<Exclude<View, 'Here'>, (tools: ModeratorTools, lists: ModerationLists) => Entry[]> = {
  Left: (tools, { leavers }) =>
    leavers.map((leaver) => ({
      key: `left ${leaver.identity}`,
      name: nameOf(leaver),
      notes: [`left ${timeText(leaver.leftAt!)}`],
      actions: [banAction(tools, leaver)],
    })),
  Bans: (tools, { bans }) =>
    bans.map((ban) => ({
      key: `ban ${ban.identity}`,
      name: subjectOf(ban),
      notes: notesOnEntry(ban),
      goneNote: 'no longer banned',
      actions: [['Lift ban', () => tools.unban({ ...ban, name: subjectOf(ban) })]],
    })),
  Mutes: (tools, { mutes }) =>
    mutes.map((mute) => ({
      key: `mute ${mute.identity}`,
      name: subjectOf(mute),
      notes: notesOnEntry(mute),
      goneNote: 'no longer muted',
      actions: [
        ['Unmute', () => tools.setMuted({ ...mute, name: subjectOf(mute) }, false)],
        ['Change', () => changeMute(tools, { ...mute, name: subjectOf(mute) }, mute.reason)],
      ],
    })),
  Log: (_, { log }) =>
    log.map((entry, at) => {
      const { title, notes } = logLine(entry);
      return { key: `log ${log.length - at}`, name: title, notes, actions: [] };
    }),
};

/** What a moderator has in the People panel besides the list of those here: the lock, and the other lists. */
export class ModeratorViews {
  private readonly panel = byId('people');
  private readonly lock = button('', () => void this.tools?.setLocked(!this.tools.isLocked));
  private readonly tabs = element('div', { id: 'people-views', role: 'group', ariaLabel: 'Lists' });
  private readonly fault = element('p', { id: 'people-fault', role: 'alert' });
  private readonly empty = element('p', { className: 'quiet' });
  private tools: ModeratorTools | undefined;
  private view: View = 'Here';

  constructor(onSwitch: () => void) {
    for (const view of Object.keys(EMPTY_TEXTS) as View[])
      this.tabs.append(button(view, () => ((this.view = view), onSwitch())));
    this.panel.querySelector('.close')!.before(this.lock);
    this.panel.querySelector('.scroll')!.before(this.tabs);
    this.panel.append(this.fault);
    byId('people-list').after(this.empty);
  }

  /** Returns the rows to show, or undefined for those who are here. */
  refresh(tools: ModeratorTools | undefined): Entry[] | undefined {
    this.tools = tools;
    if (!tools) this.view = 'Here';
    const { view } = this;
    const lists = tools?.lists;
    this.lock.hidden = this.tabs.hidden = !tools;
    this.panel.dataset.view = tools ? view : '';
    setText(this.lock, tools?.isLocked ? 'Unlock room' : 'Lock room');
    this.lock.classList.toggle('primary', tools?.isLocked === true);
    for (const tab of this.tabs.children) tab.ariaPressed = String(tab.textContent === view);
    setText(this.fault, lists?.fault ? `Changes hold, but may not survive a restart: ${lists.fault}.` : '');
    const entries = view === 'Here' ? undefined : lists ? ENTRIES[view](tools, lists) : [];
    setText(this.empty, lists && entries?.length === 0 ? EMPTY_TEXTS[view] : '');
    return entries;
  }
}
