import type { Appearance, Spectator } from '@kinroom/core';
import type { JoinedEvent, MemberInfo } from '@kinroom/solver-worker';
import type { BaseMemberState } from '../avatar/base-member.ts';
import type { MemberState } from '../avatar/member.ts';
import type { BaseEmit } from './base-events.ts';

/** What makes a member's state, and shows them. */
interface MemberAvatars<State> {
  add(info: MemberInfo, isLocal: boolean): State;
  /** Resolves once their appearance shows, or else to the reason why it does not. */
  dress(member: State): Promise<Error | undefined> | undefined;
  remove(member: State): void;
}

/** Who is in the room, as the worker tells the page. */
export class Members<State extends BaseMemberState = MemberState> {
  readonly local: State;
  readonly remote = new Map<number, State>();
  readonly spectators = new Map<number, Spectator>();
  private readonly avatars: MemberAvatars<State>;
  private readonly emit: BaseEmit;

  constructor({ local, members }: JoinedEvent, avatars: MemberAvatars<State>, emit: BaseEmit) {
    this.avatars = avatars;
    this.emit = emit;
    this.local = avatars.add(local!, true);
    for (const info of members) this.remote.set(info.id, avatars.add(info, false));
  }

  add(info: MemberInfo): void {
    const member = this.avatars.add(info, false);
    this.remote.set(member.id, member);
    this.emit('join', member);
  }

  setStatus(member: State | undefined, info: MemberInfo): void {
    if (!member) return;
    member.setStatus(info);
    this.emit('status', member);
  }

  /** Resolves once it shows, or else to the reason why it does not. */
  async setAppearance(member: State | undefined, appearance: Appearance): Promise<Error | undefined> {
    if (!member) return undefined;
    member.appearance = appearance;
    const dressed = this.avatars.dress(member);
    this.emit('appearance', member);
    return dressed;
  }

  remove(id: number): void {
    const member = this.remote.get(id);
    if (!member) return;
    this.remote.delete(id);
    this.avatars.remove(member);
    this.emit('leave', member);
  }

  removeRemote(): void {
    for (const id of this.remote.keys()) this.remove(id);
    if (this.spectators.size === 0) return;
    this.spectators.clear();
    this.emit('spectators', this.spectators);
  }
}
