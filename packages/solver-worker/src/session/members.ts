import { isSameAppearance, type Clock } from '@kinroom/core';
import type { MemberEvent, MemberInfo } from './events.ts';
import type { Link } from './link.ts';
import { RemoteMember } from './remote-member.ts';
import type { Appearances } from './requests/appearances.ts';
import { Speakers } from './speakers.ts';

const STATUS_FIELDS = ['role', 'away', 'muted', 'blocked', 'hidden', 'microphone', 'voiceReach'] as const;

function isSameStatus(a: MemberInfo, b: MemberInfo): boolean {
  return STATUS_FIELDS.every((field) => a[field] === b[field]);
}

/** Who is in the room. It follows the transport's roster, and tells of each change once. */
export class Members {
  /** Everyone else, by id. */
  readonly remote = new Map<number, RemoteMember>();
  readonly speakers: Speakers;
  /** Undefined for an observer. */
  local: MemberInfo | undefined;
  private readonly bySessionId = new Map<string, RemoteMember>();
  private readonly appearances: Appearances;
  private readonly blocked: ReadonlySet<string>;
  private readonly emit: (event: MemberEvent) => void;

  /** `blocked` holds the identities that the client blocks. */
  constructor(
    clock: Clock,
    appearances: Appearances,
    blocked: ReadonlySet<string>,
    emit: (event: MemberEvent) => void,
  ) {
    this.appearances = appearances;
    this.blocked = blocked;
    this.emit = emit;
    this.speakers = new Speakers(clock, (member) => emit({ type: 'status', member: member.info() }));
  }

  /** Reads these entries of the roster again. By default: all, and all that were there before. */
  update(link: Link, sessionIds?: Iterable<string>): void {
    const { roster, sessionId: localId } = link.transport;
    const changed = [...(sessionIds ?? new Set([...this.bySessionId.keys(), ...roster.keys()]))];
    if (changed.includes(localId) && roster.has(localId)) this.updateLocal(this.read(link, localId));
    // Those who left go first, as a room that has been made anew gives out the same ids again.
    for (const sessionId of changed) if (!roster.has(sessionId)) this.remove(sessionId);
    for (const sessionId of changed)
      if (sessionId !== localId && roster.has(sessionId)) this.updateRemote(this.read(link, sessionId));
  }

  private read({ transport, hidden }: Link, sessionId: string): MemberInfo {
    const entry = transport.roster.get(sessionId)!;
    const { id, name, identity, role, away = false, muted = false, microphone, voiceReach = 'near' } = entry;
    const isRemote = sessionId !== transport.sessionId;
    const blocked = isRemote && this.blocked.has(identity);
    return {
      id,
      sessionId,
      name,
      identity,
      role,
      away,
      muted,
      microphone,
      voiceReach,
      blocked,
      hidden: blocked || (isRemote && hidden.has(id)),
      appearance: this.appearances.read(entry),
    };
  }

  private updateLocal(info: MemberInfo): void {
    const old = this.local;
    this.local = info;
    // The roster lags the answer to the client's own `wear`, so only a change in it counts.
    const isDressed =
      old?.appearance !== info.appearance && !isSameAppearance(this.appearances.local, info.appearance);
    if (isDressed) this.appearances.local = info.appearance;
    if (old && isDressed) this.emit({ type: 'dress', member: info });
    if (old && (old.sessionId !== info.sessionId || !isSameStatus(old, info)))
      this.emit({ type: 'local', member: info });
  }

  private updateRemote(info: MemberInfo): void {
    const member = this.bySessionId.get(info.sessionId);
    if (!member) return this.add(new RemoteMember(info));
    const hasNewStatus = !isSameStatus(member, info);
    const hasNewAppearance = !isSameAppearance(member.appearance, info.appearance);
    // The decoders stay: the room may never have stopped the stream.
    if (info.hidden) member.playout = undefined;
    Object.assign(member, info);
    if (member.hidden || member.muted || member.away) this.speakers.silence(member);
    if (hasNewAppearance) this.emit({ type: 'appearance', member: member.info() });
    if (hasNewStatus) this.emit({ type: 'status', member: member.info() });
  }

  private add(member: RemoteMember): void {
    this.remote.set(member.id, member);
    this.bySessionId.set(member.sessionId, member);
    this.emit({ type: 'join', member: member.info() });
  }

  private remove(sessionId: string): void {
    const member = this.bySessionId.get(sessionId);
    if (!member) return;
    this.bySessionId.delete(sessionId);
    this.remote.delete(member.id);
    this.speakers.silence(member);
    this.emit({ type: 'leave', member: member.info() });
  }
}
