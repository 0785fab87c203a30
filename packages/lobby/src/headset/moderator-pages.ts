import { endText, subjectOf } from '../moderation/entry-texts.ts';
import {
  BAN_SECONDS,
  DEFAULT_BAN_SECONDS,
  DOUBLE_PRESS_MS,
  lengthText,
  type BanChoice,
  type ModeratorTools,
  type Person,
} from '../moderation/moderator-tools.ts';
import { isolated, nameOf, type Visit } from '../visit/visit.ts';
import { HEADSET_COLOURS } from '../world/floor-plan.ts';
import { MARGIN, ROW_HEIGHT, across, cell, note, toggle, type Cell, type MenuRow } from './menu-rows.ts';

/** A headset has no keyboard. */
const REASONS = ['', 'Harassment', 'Spam', 'Too loud'];

interface Question extends BanChoice {
  action: 'Send out' | 'Ban';
  person: Person;
}

/** A moderator's part of the menu's People tab: the lock, a row for each person, and the confirmations. */
export class ModeratorPages {
  private readonly visit: Visit;
  private readonly redraw: (isNewPage: boolean) => void;
  /** By identity, while the list is open. Nobody leaves it or changes place, so that no row moves under a finger. */
  private listed: Map<string, Person> | undefined;
  private question: Question | undefined;
  private turnedAt = -Infinity;

  constructor(visit: Visit, redraw: (isNewPage: boolean) => void) {
    this.visit = visit;
    this.redraw = redraw;
  }

  close(): void {
    if (this.listed) this.turn(() => (this.listed = this.question = undefined));
  }

  /** `usual` is what the tab has for everyone. */
  rows(usual: MenuRow[]): MenuRow[] {
    const tools = this.visit.moderator;
    if (!tools) return usual;
    if (this.question) return this.confirmation(tools, this.question);
    const { listed } = this;
    const top = across(
      listed
        ? this.button('Back', () => this.close())
        : this.button('Moderate', () => this.turn(() => (this.listed = new Map()))),
      this.button(
        tools.isLocked ? 'Unlock room' : 'Lock room',
        () => void tools.setLocked(!tools.isLocked),
        tools.isLocked,
      ),
    );
    return [top, ...(listed ? this.people(tools, listed) : usual)];
  }

  private people(tools: ModeratorTools, listed: Map<string, Person>): MenuRow[] {
    const { leavers = [], bans = [], mutes = [] } = tools.lists ?? {};
    const watchers = [...tools.room.spectators.values(), ...tools.unseenObservers];
    const here = new Map([...watchers, ...this.visit.people].map((person) => [person.identity, person]));
    const present = [...this.visit.people, ...watchers].filter(({ role }) => role !== 'moderator');
    const absent = [...bans, ...mutes].map((entry) => ({ ...entry, name: subjectOf(entry) }));
    for (const { identity, name } of [...present, ...leavers, ...absent])
      if (!listed.has(identity)) listed.set(identity, { identity, name });
    if (listed.size === 0) return [note('There is nobody to moderate.')];
    return Array.from(listed.values(), (person): MenuRow => (y) => {
      const isTheirs = ({ identity }: Person): boolean => identity === person.identity;
      const [one, ban, isMuted] = [here.get(person.identity), bans.find(isTheirs), mutes.some(isTheirs)];
      const isMember = one !== undefined && 'speaking' in one;
      const state = ban
        ? `banned ${endText(ban)}`
        : !one
          ? 'left'
          : !isMember
            ? 'watching'
            : one.speaking
              ? 'speaking'
              : '';
      const ask = (action: Question['action']): Cell =>
        this.button(action, () =>
          this.turn(
            () =>
              (this.question = {
                action,
                person,
                reason: '',
                seconds: DEFAULT_BAN_SECONDS,
                withAddress: false,
              }),
          ),
        );
      const buttons = [
        (isMember || isMuted) &&
          this.button(isMuted ? 'Unmute' : 'Mute', () => void tools.setMuted(person, !isMuted)),
        one && ask('Send out'),
        ban ? this.button('Lift ban', () => void tools.unban(person)) : ask('Ban'),
      ];
      return [
        { label: nameOf(person), size: 34, box: [MARGIN, y, 370, state ? 46 : ROW_HEIGHT] },
        {
          label: state,
          size: 24,
          colour: HEADSET_COLOURS.quiet,
          box: [MARGIN, y + 46, 370, ROW_HEIGHT - 46],
        },
        ...buttons.flatMap((button, at) => (button ? { ...button, box: cell(y, 2 + at, 5) } : [])),
      ];
    });
  }

  private confirmation(tools: ModeratorTools, question: Question): MenuRow[] {
    const { action, person } = question;
    const set = (fields: Partial<BanChoice>): void => (Object.assign(question, fields), this.redraw(false));
    const end = (): void => this.turn(() => (this.question = undefined));
    const confirm = (): void => {
      void (action === 'Ban' ? tools.ban(person, question) : tools.kick(person, question.reason));
      end();
    };
    const address = toggle('Their network address too', question.withAddress, (withAddress) =>
      set({ withAddress }),
    );
    return [
      across({ label: `${action} ${isolated(nameOf(person))}?`, size: 40 }),
      across(
        ...REASONS.map((reason) =>
          this.button(reason || 'No reason', () => set({ reason }), reason === question.reason),
        ),
      ),
      ...(action === 'Ban'
        ? [
            across(
              ...BAN_SECONDS.map((seconds) => ({
                ...this.button(lengthText(seconds), () => set({ seconds }), seconds === question.seconds),
                size: 26,
              })),
            ),
            across(this.button(address.label, address.press!, address.isChosen)),
          ]
        : []),
      // Cancel lies under the buttons that lead here.
      across({ ...this.button(action, confirm), colour: HEADSET_COLOURS.danger }, this.button('Cancel', end)),
    ];
  }

  /** It ignores the second half of a double press that has turned the page. */
  private button(label: string, act: () => void, isChosen = false): Cell {
    return {
      label,
      isChosen,
      press: () => {
        if (performance.now() - this.turnedAt > DOUBLE_PRESS_MS) act();
      },
    };
  }

  private turn(change: () => unknown): void {
    change();
    this.turnedAt = performance.now();
    this.redraw(true);
  }
}
