import type { Spectator } from '@kinroom/core/public';
import type { Member, Room } from '@kinroom/web-client';
import { isolated, nameOf, type Visit } from '../visit/visit.ts';
import { byId, element, setText } from './dom.ts';

type Action = readonly [label: string, act: () => Promise<void> | void];

interface Entry {
  key: string;
  name: string;
  notes: (string | false)[];
  speaking?: boolean;
  actions: Action[];
}

const notesOn = ({ speaking, role, away, muted, microphone, blocked, intruding }: Member): Entry['notes'] => [
  speaking && 'speaking',
  role === 'moderator' && 'moderator',
  away && 'away',
  muted ? 'muted by a moderator' : microphone === 'muted' && 'muted',
  microphone === 'off' && 'no microphone',
  blocked && 'blocked',
  intruding && 'hidden while so close',
];

/** Who is here, and who is blocked or banned. Rows are kept, so that focus and clicks outlast a change. */
export class PeopleList {
  private readonly list = byId('people-list');
  private readonly rows = new Map<string, HTMLElement>();
  /** Names by identity. The server gives no list of bans. */
  private readonly banned = new Map<string, string>();
  private readonly visit: Visit;

  constructor(visit: Visit) {
    this.visit = visit;
  }

  refresh(): void {
    const { list, rows, visit } = this;
    const hadFocus = list.contains(document.activeElement);
    const entries = visit.room ? this.entries(visit.room) : [];
    const keys = new Set(entries.map(({ key }) => key));
    for (const [key, row] of rows) if (!keys.has(key) && rows.delete(key)) row.remove();
    entries.forEach((entry, at) => {
      const row = this.rowFor(entry);
      if (list.children[at] !== row) list.insertBefore(row, list.children[at] ?? null);
    });
    if (hadFocus && !list.contains(document.activeElement)) byId('people').focus();
  }

  private entries(room: Room): Entry[] {
    const { visit, banned } = this;
    const { me } = room;
    return [
      {
        key: 'me',
        name: nameOf(me),
        speaking: me.speaking,
        notes: ['you', room.isSpectator && 'watching', ...notesOn(me)],
        actions: [],
      },
      ...visit.people.map((member) => ({
        key: `member ${member.id}`,
        name: nameOf(member),
        speaking: member.speaking,
        notes: [
          member.identity === me.identity && 'you, elsewhere',
          ...notesOn(member),
          visit.isAvatarHidden(member) && 'avatar hidden',
        ],
        actions:
          member.identity === me.identity
            ? []
            : [...this.actionsOn(member, room), ...this.actionsOnAvatar(member, room)],
      })),
      ...[...room.spectators.values()].map<Entry>((spectator) => ({
        key: `spectator ${spectator.id}`,
        name: nameOf(spectator),
        notes: ['watching', room.blocks.includes(spectator.identity) && 'blocked'],
        actions: spectator.identity === me.identity ? [] : this.actionsOnSpectator(spectator, room),
      })),
      ...visit.absentBlocks.map<Entry>((block) => ({
        key: `block ${block.identity}`,
        name: nameOf(block),
        notes: ['blocked', 'not here'],
        actions: [['Unblock', () => visit.setBlocked(block, false)]],
      })),
      ...[...banned].map<Entry>(([identity, name]) => ({
        key: `ban ${identity}`,
        name,
        notes: ['banned'],
        actions: [
          ['Lift ban', () => room.moderation.unban(identity).then(() => void banned.delete(identity))],
        ],
      })),
    ];
  }

  private actionsOn(member: Member, { me, moderation }: Room): Action[] {
    const block: Action = [
      member.blocked ? 'Unblock' : 'Block',
      () => this.visit.setBlocked(member, !member.blocked),
    ];
    if (me.role !== 'moderator' || member.role === 'moderator') return [block];
    return [
      block,
      member.muted ? ['Unmute', () => moderation.unmute(member)] : ['Mute', () => moderation.mute(member)],
      ['Send out', () => moderation.kick(member)],
      ['Ban', () => moderation.ban(member).then(() => void this.banned.set(member.identity, nameOf(member)))],
    ];
  }

  private actionsOnSpectator(spectator: Spectator, { me, moderation, blocks }: Room): Action[] {
    const isBlocked = blocks.includes(spectator.identity);
    const block: Action = [
      isBlocked ? 'Unblock' : 'Block',
      () => this.visit.setBlocked(spectator, !isBlocked),
    ];
    if (me.role !== 'moderator' || spectator.role === 'moderator') return [block];
    const ban = (): Promise<void> =>
      moderation.ban(spectator).then(() => void this.banned.set(spectator.identity, nameOf(spectator)));
    return [block, ['Send out', () => moderation.kick(spectator)], ['Ban', ban]];
  }

  private actionsOnAvatar(member: Member, { me, moderation }: Room): Action[] {
    const { visit } = this;
    const isHidden = visit.isAvatarHidden(member);
    const name = isolated(nameOf(member));
    const takeDown = async (): Promise<void> => {
      if (
        !confirm(
          `Take down the avatar that ${name} wears? It is removed from every room on this server, for good.`,
        )
      )
        return;
      await moderation.takeDown(member);
      visit.say(`The avatar that ${name} wore is taken down.`);
    };
    const actions: Action[] = [];
    if (visit.canHideAvatar(member))
      actions.push([isHidden ? 'Show avatar' : 'Hide avatar', () => visit.hideAvatar(member, !isHidden)]);
    if (me.role === 'moderator' && member.appearance.upload) actions.push(['Take down avatar', takeDown]);
    return actions;
  }

  private rowFor({ key, name, notes, speaking = false, actions }: Entry): HTMLElement {
    const row = this.rows.get(key) ?? element('li', {}, element('bdi'), element('small'), element('div'));
    this.rows.set(key, row);
    const [title, small, buttons] = row.children;
    row.classList.toggle('speaking', speaking);
    setText(title, name);
    setText(small, notes.filter(Boolean).join(' · '));
    while (buttons.children.length > actions.length) buttons.lastElementChild!.remove();
    actions.forEach(([label, act], at) => {
      const button =
        (buttons.children[at] as HTMLElement | undefined) ?? buttons.appendChild(element('button'));
      setText(button, label);
      button.ariaLabel = `${label} ${isolated(name)}`;
      button.onclick = () => void this.visit.attempt(act);
    });
    return row;
  }
}
