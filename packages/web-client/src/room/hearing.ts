import { Joint, MAX_TURNED_DOWN, type HearingReport, type VoiceGroupNotice } from '@kinroom/core';
import type { BaseMemberState } from '../avatar/base-member.ts';
import type { Feature, BaseContext } from './feature.ts';

const REPORT_MS = 250;

/** Keeps each member's `voiceGroup`, and tells the room of the microphone and of what decides whom the wearer hears. */
export function start(context: BaseContext): Feature {
  followGroup(context);
  return new Reporter(context);
}

function followGroup({ topics, roster, audio, on, emit }: BaseContext): void {
  let current: VoiceGroupNotice = null;
  const groupOf = ({ id }: BaseMemberState): string | undefined =>
    current?.ids.includes(id) ? current.group : undefined;
  const handle = (notice: unknown): void => {
    current = notice as VoiceGroupNotice;
    const changed = [roster.local, ...roster.remote.values()].filter(
      (member) => member.voiceGroup !== groupOf(member),
    );
    for (const member of changed) member.voiceGroup = groupOf(member);
    for (const member of changed) emit('status', member);
  };
  topics.follow('voice', { reset: handle, handle });
  // A snapshot may be ahead of the roster.
  on('join', () => handle(current));
  // Levels must follow on a page that draws no frames, too.
  on('status', () => audio.voice.engine?.place());
}

/** Sends each part of a report when it changes. A timer drives it, since a hidden page has no frames. */
class Reporter implements Feature {
  private readonly context: BaseContext;
  private readonly timer = setInterval(() => this.report(), REPORT_MS);
  private readonly sent = new Map<keyof HearingReport, string>();

  constructor(context: BaseContext) {
    this.context = context;
    context.audio.microphone.on('state', () => this.report());
    context.audio.microphone.on('muted', () => this.report());
    context.on('connection', () => this.sent.clear());
    this.report();
  }

  dispose(): void {
    clearInterval(this.timer);
  }

  private report(): void {
    const { audio, roster, tracking } = this.context;
    const { microphone, voice } = audio;
    if (microphone.state !== 'starting')
      this.send('microphone', microphone.state !== 'on' ? 'off' : microphone.muted ? 'muted' : 'on');
    if (voice.enabled) this.send('volumes', this.turnedDown());
    if (!roster.local.hasPose || tracking.sample.platform === 0) return;
    const [x, y, z] = roster.local.currentJoints().positions[Joint.head];
    // Sent each time, as the room forgets it when the platform changes.
    this.sent.delete('position');
    this.send('position', [x, y, z]);
  }

  private turnedDown(): HearingReport['volumes'] {
    const { audio, roster } = this.context;
    const volumes: [number, number][] = [];
    for (const member of roster.remote.values()) {
      const volume = member.hasAttachedVoice ? 0 : audio.voice.volumeOf(member);
      if (volume < 1) volumes.push([member.id, Math.ceil(100 * volume)]);
    }
    return volumes.sort((a, b) => a[1] - b[1]).slice(0, MAX_TURNED_DOWN);
  }

  private send<Part extends keyof HearingReport>(part: Part, value: HearingReport[Part]): void {
    const text = JSON.stringify(value);
    if (this.sent.get(part) === text) return;
    this.sent.set(part, text);
    // An earlier server takes none, and one that is lost is sent again when the connection is back.
    this.context.topics.send('voice', { [part]: value }).catch(() => {});
  }
}
