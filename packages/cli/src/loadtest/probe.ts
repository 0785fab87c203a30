import { Pose, TIER_NAMES, Tier, vec3, type BundleReader } from '@kinroom/core';
import { openSession, type Session, type RemoteMember } from '@kinroom/solver-worker';
import { Histogram } from './histogram.ts';
import type { Destination } from './matchmaking.ts';
import type { BotMotion } from './bot-motion.ts';

/** How often playout is sampled. A low rate saves CPU, and does not change the delay that is measured. */
const SHOWN_EVERY_MS = 100;
/** Members are sampled in this many turns. A thousand at once would hold up all the other bots' frames. */
const TURNS = 7;

/** Someone at the place tier who is this far off is sampled once a second, since they are most of a large room. */
const DISTANT_METRES = 20;
const DISTANT_EVERY_MS = 1000;

const pose = new Pose();

/** What all probes have received and shown in one stretch of time. */
export class ProbeStats {
  readonly age: Histogram;
  readonly tiers: { frames: number; memberSeconds: number; shownAge: Histogram }[];
  probeSeconds = 0;
  unseenSeconds = 0;
  tierChanges = 0;
  longestSilence = 0;

  constructor(stepsPerMs = 1) {
    this.age = new Histogram(stepsPerMs);
    this.tiers = TIER_NAMES.map(() => ({ frames: 0, memberSeconds: 0, shownAge: new Histogram(stepsPerMs) }));
  }
}

interface Watch {
  tier: number;
  receivedAt: number;
  /** When they were last sampled, if they were distant then. */
  distantAt?: number;
}

/** A real member, which encodes its own poses, and decodes and plays out everyone else's. */
export class Probe {
  session!: Session;
  tally = new ProbeStats();
  lost: string | undefined;
  /** Chooses the members whose poses are counted. */
  isWatched: (member: RemoteMember) => boolean = () => true;
  private readonly motion: BotMotion;
  private readonly position = vec3.create();
  private readonly watches = new WeakMap<RemoteMember, Watch>();
  /** By turn: when its members were last sampled. */
  private shownAt: number[] | undefined;

  private constructor(motion: BotMotion) {
    this.motion = motion;
  }

  static async join(destination: Destination, name: string, motion: BotMotion): Promise<Probe> {
    const probe = new Probe(motion);
    const options = {
      url: destination.url,
      room: destination.room,
      name,
      token: await destination.tokenFor?.(name),
      appearance: destination.nextAppearance?.(),
      reconnect: false,
    };
    probe.session = await openSession(options, (event) => {
      if (event.type === 'lost') probe.lost = event.cause;
    });
    probe.session.onFrame = (member, entry) => probe.handleFrame(member, entry);
    return probe;
  }

  /** Call at a display's rate. */
  update(): void {
    if (this.lost) return;
    const { connection, sender } = this.session;
    const now = connection.clock.now();
    sender.push(this.motion.poseAt(now / 1000, pose), now);
    vec3.copy(this.position, pose.hips);
    this.shownAt ??= Array.from({ length: TURNS }, () => now);
    this.shownAt.forEach((time, turn, times) => {
      const periodOf = (ms: number): number => Math.floor(ms / SHOWN_EVERY_MS + turn / TURNS);
      if (periodOf(now) <= periodOf(time)) return;
      this.show(now, (now - time) / 1000, turn);
      times[turn] = now;
    });
  }

  private show(now: number, seconds: number, turn: number): void {
    const { tally } = this;
    tally.probeSeconds += seconds / TURNS;
    for (const member of this.session.members.values()) {
      if (member.id % TURNS !== turn || !this.isWatched(member)) continue;
      const watch = this.watches.get(member);
      const isSkipped = watch?.tier === Tier.place && now - (watch.distantAt ?? -Infinity) < DISTANT_EVERY_MS;
      if (!watch || !member.playout || !(isSkipped || member.playout.sample(now, 0, pose))) {
        tally.unseenSeconds += seconds;
        continue;
      }
      if (!isSkipped)
        watch.distantAt = vec3.distance(pose.hips, this.position) > DISTANT_METRES ? now : undefined;
      tally.tiers[watch.tier].memberSeconds += seconds;
      tally.tiers[watch.tier].shownAge.add(member.playout.delay);
      tally.longestSilence = Math.max(tally.longestSilence, now - watch.receivedAt);
    }
  }

  private handleFrame(member: RemoteMember, { tier, time, isKeyframe }: BundleReader): void {
    if (!this.isWatched(member)) return;
    const { tally } = this;
    const now = this.session.connection.clock.now();
    const watch = this.watches.get(member);
    if (!watch) return void this.watches.set(member, { tier, receivedAt: now });
    if (tier !== watch.tier) tally.tierChanges++;
    else {
      tally.tiers[tier].frames++;
      // A keyframe is as old as its tier's last frame, whatever the server and the network did.
      if (!isKeyframe && tier !== Tier.place) tally.age.add(now - time);
    }
    watch.tier = tier;
    watch.receivedAt = now;
  }
}
