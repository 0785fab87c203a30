// The features that work without three.js. They are small beside any engine, so all come with the entry.
import { OBJECTS_TOPIC, type Move } from '@kinroom/core';
import { HandPoser, followMoves, type DataModel, type TrackingSample } from '@kinroom/solver-worker';
import { ObjectModel } from '@kinroom/solver-worker/objects';
import { BaseHost } from '../objects/base-host.ts';
import { HoldingHands } from '../objects/holding-hands.ts';
import type { EmitOf } from '../room/base-events.ts';
import { start as startComposing } from '../room/composing.ts';
import { start as startData } from '../room/data.ts';
import { start as startEmotes, type Emotes } from '../room/emotes.ts';
import type { BaseContext, Feature } from '../room/feature.ts';
import type { FrameFeatures } from '../room/frame-loop.ts';
import { start as startHearing } from '../room/hearing.ts';
import type { Members } from '../room/members.ts';
import { SeatFollower } from '../room/seats/seat-follower.ts';
import { start as startSpectators } from '../room/spectators.ts';
import type { HeadlessMemberState } from './avatars.ts';
import type { HeadlessEvents, HeadlessMember } from './types.ts';

/** Metres. The fingers close this far round an object that has no `radius`, as its model is not known. */
const USUAL_GRIP_RADIUS = 0.03;

interface HeadlessContext extends BaseContext {
  roster: Members<HeadlessMemberState>;
  emit: EmitOf<HeadlessEvents> & BaseContext['emit'];
}

export class HeadlessFeatures implements FrameFeatures {
  readonly data: DataModel;
  readonly emotes: Emotes;
  readonly objects: ObjectModel<HeadlessMember>;
  readonly handPoser = new HandPoser();
  private readonly context: HeadlessContext;
  private readonly started: Feature[];
  private readonly holding: HoldingHands<HeadlessMember>;
  /** These wait for a frame, so that an app has added its listener by the time of one from `onJoin`. */
  private move: Move | undefined;
  private scale: number | undefined;
  private readonly hands = {
    pose: (sample: TrackingSample) => this.handPoser.apply(sample, this.context.roster.local.pose.shape),
  };

  constructor(context: HeadlessContext) {
    const { topics, roster, tracking, worker, on } = (this.context = context);
    this.data = startData(context).model;
    this.emotes = startEmotes(context);
    const host = new BaseHost(topics, roster, tracking);
    const clock = host.followClock(() => worker.api.clockOffset());
    on('connection', clock.renew);
    const objects = (this.objects = new ObjectModel<HeadlessMember>(host));
    this.holding = new HoldingHands<HeadlessMember>(
      objects,
      ({ settings }) => settings.radius || USUAL_GRIP_RADIUS,
      roster.local,
    );
    this.holding.poser = this.handPoser;
    topics.follow(OBJECTS_TOPIC, objects);
    this.started = [
      startComposing(context),
      startHearing(context),
      startSpectators(context),
      { dispose: clock.stop },
    ];

    followMoves(topics, (move) => (this.move = move));
    const handle = (scale: unknown): unknown => typeof scale === 'number' && (this.scale = scale);
    topics.follow('scale', { reset: handle, handle });
    topics.onUnfollowed = (topic) => {
      if (topic !== 'seats') return topics.ignore(topic);
      // The worker fetches a script for it.
      const seats = new SeatFollower(context);
      this.started.push(seats);
      topics.follow(topic, seats.model);
    };
  }

  /** Of the features that the frame loop calls by name, there is only this one. */
  readonly get = ((name: string) => (name === 'hands' ? this.hands : undefined)) as FrameFeatures['get'];

  prepare(): void {
    const { move, scale, context } = this;
    this.move = this.scale = undefined;
    if (scale !== undefined) context.emit('scale', scale);
    if (move) context.emit('move', move);
  }

  update(seconds: number, xrFrame: XRFrame | undefined): void {
    this.holding.update(xrFrame ? 'tracked' : 'inView');
    for (let i = 0; i < this.started.length; i++) this.started[i].update?.(seconds, xrFrame);
  }

  dispose(): void {
    const { topics } = this.context;
    topics.onUnfollowed = () => {};
    topics.abort('the room has been left');
    for (const feature of this.started.splice(0)) feature.dispose?.();
    this.objects.dispose();
  }
}
