import type { ListedPerson, Member, Room } from '@kinroom/web-client';
import { isolated, nameOf, type Visit } from '../visit/visit.ts';
import { byId } from './dom.ts';
import { ModeratorViews, removalActions } from './moderator-views.ts';
import { SteadyList, type Action, type Entry } from './steady-list.ts';

const notesOn = ({ speaking, role, away, muted, microphone, blocked, intruding }: Member): Entry['notes'] => [
  speaking && 'speaking',
  role === 'moderator' && 'moderator',
  away && 'away',
  muted ? 'muted by a moderator' : microphone === 'muted' && 'muted',
  microphone === 'off' && 'no microphone',
  blocked && 'blocked',
  intruding && 'hidden while so close',
];

/** Who is here, and who is blocked. A moderator has more lists. */
export class PeopleList {
  private readonly list: SteadyList;
  private readonly views: ModeratorViews;
  private readonly visit: Visit;

  constructor(visit: Visit) {
    this.visit = visit;
    this.list = new SteadyList(byId('people-list'), byId('people'), (act) => void visit.attempt(act));
    this.views = new ModeratorViews(() => {
      this.list.release();
      this.refresh();
    });
  }

  refresh(): void {
    const { room, moderator } = this.visit;
    this.list.show(this.views.refresh(moderator) ?? (room ? this.entries(room) : []));
  }

  private entries(room: Room): Entry[] {
    const { visit } = this;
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
        goneNote: 'has left',
        notes: [
          member.identity === me.identity && 'you, elsewhere',
          ...notesOn(member),
          visit.isAvatarHidden(member) && 'avatar hidden',
        ],
        actions:
          member.identity === me.identity
            ? []
            : [...this.actionsOn(member), ...this.actionsOnAvatar(member, room)],
      })),
      ...[...room.spectators.values()].map<Entry>((spectator) => ({
        key: `spectator ${spectator.id}`,
        name: nameOf(spectator),
        notes: ['watching', room.blocks.includes(spectator.identity) && 'blocked'],
        goneNote: 'has left',
        actions: spectator.identity === me.identity ? [] : this.actionsOnObserver(spectator, room),
      })),
      ...(visit.moderator?.unseenObservers ?? []).map<Entry>((observer) => ({
        key: `observer ${observer.identity}`,
        name: nameOf(observer),
        notes: ['connected without a body, as a bridge is'],
        actions: this.actionsOnObserver(observer, room),
      })),
      ...visit.absentBlocks.map<Entry>((block) => ({
        key: `block ${block.identity}`,
        name: nameOf(block),
        notes: ['blocked', 'not here'],
        goneNote: 'no longer blocked',
        actions: [['Unblock', () => visit.setBlocked(block, false)]],
      })),
    ];
  }

  private actionsOn(member: Member): Action[] {
    const { visit } = this;
    const { moderator } = visit;
    const block: Action = [
      member.blocked ? 'Unblock' : 'Block',
      () => visit.setBlocked(member, !member.blocked),
    ];
    if (!moderator || member.role === 'moderator') return [block];
    const mute: Action = [member.muted ? 'Unmute' : 'Mute', () => moderator.setMuted(member, !member.muted)];
    return [block, mute, ...removalActions(moderator, member)];
  }

  private actionsOnObserver(observer: ListedPerson, { blocks }: Room): Action[] {
    const { visit } = this;
    const { moderator } = visit;
    const isBlocked = blocks.includes(observer.identity);
    const block: Action = [isBlocked ? 'Unblock' : 'Block', () => visit.setBlocked(observer, !isBlocked)];
    return moderator && observer.role !== 'moderator'
      ? [block, ...removalActions(moderator, observer)]
      : [block];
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
}
