// The feature behind `room.objects`.
import { OBJECTS_TOPIC } from '@kinroom/core';
import type { TrackingSample } from '@kinroom/solver-worker';
import { ObjectModel } from '@kinroom/solver-worker/objects';
import type { Member } from '../avatar/member.ts';
import { Bindings } from '../objects/bindings.ts';
import { checkedGrabbing, type GrabbingContext } from '../objects/grabbing.ts';
import { HandGrabbing } from '../objects/hand-grabbing.ts';
import { HoldingHands } from '../objects/holding-hands.ts';
import { PageHost } from '../objects/page-host.ts';
import { PointerGrabbing } from '../objects/pointer-grabbing.ts';
import type { GrabbingOptions } from '../objects/types.ts';
import type { Feature, FeatureContext } from './feature.ts';
import type { Hands } from './hands.ts';

const EVENTS = ['spawn', 'remove', 'grab', 'release', 'rest', 'change'] as const;

class ObjectsFeature implements Feature {
  private readonly room: FeatureContext;
  private readonly context: GrabbingContext;
  private readonly stopClock: () => void;
  private handInputs: HandGrabbing[] = [];
  private pointer: PointerGrabbing | undefined;

  constructor(room: FeatureContext) {
    const { topics, roster, tracking, options, features, objects: front } = room;
    const host = new PageHost(topics, roster, tracking);
    const objects = new ObjectModel<Member>(host);
    const bindings = new Bindings(objects, options.scene, tracking.space);
    const hands = new HoldingHands<Member>(
      objects,
      (object) => bindings.shapeOf(object).radius,
      roster.local,
    );
    this.room = room;
    this.context = { objects, host, bindings, hands, roster };
    host.fit = (id, holderId, hand) => {
      const object = objects.get(id);
      if (!object || !(bindings.modelOf(object) ?? object.settings.radius)) return undefined;
      return bindings.shapeOf(object).offsetFromAfar(host.member(holderId)!, hand);
    };
    objects.floorHeight = (x, y, z) => front.floorHeight?.(x, y, z);
    objects.collide = (position, velocity, object) => front.collide?.(position, velocity, object);
    for (const type of EVENTS) objects.on(type, (object) => front.pass(type, object));
    front.loaded = {
      objects,
      calls: {
        spawn: (spawn) => objects.spawn(spawn),
        bind: (...values) => bindings.bind(...values),
        bindKind: (...values) => bindings.bindKind(...values),
        enableGrabbing: (grabbing) => this.enableGrabbing(grabbing),
      },
    };
    const clock = host.followClock(() => room.worker.api.clockOffset());
    room.on('connection', clock.renew);
    this.stopClock = clock.stop;
    features.load('hands').then(
      (feature) => (hands.poser = (feature as Hands).poser),
      (error: Error) => front.loaded && room.emit('error', error),
    );
    topics.follow(OBJECTS_TOPIC, objects);
  }

  /** Runs each frame, once the trackers are read and before the hands are posed. */
  read(sample: TrackingSample, xrFrame: XRFrame | undefined): void {
    for (let i = 0; i < this.handInputs.length; i++) this.handInputs[i].read(sample, xrFrame);
  }

  update(_: number, xrFrame: XRFrame | undefined): void {
    const { hands, bindings } = this.context;
    for (let i = 0; i < this.handInputs.length; i++) this.handInputs[i].update(this.room.tracking.sample);
    this.pointer?.update(Boolean(xrFrame));
    hands.update(xrFrame ? 'tracked' : this.pointer ? 'inView' : 'atWaist');
    bindings.update();
  }

  dispose(): void {
    this.room.objects.loaded = undefined;
    this.stopClock();
    this.handInputs = [];
    this.disableGrabbing();
    this.context.bindings.dispose();
    this.context.objects.dispose();
  }

  private enableGrabbing(options: GrabbingOptions = {}): () => void {
    const settings = checkedGrabbing(options);
    const { context } = this;
    const {
      options: { scene, camera, renderer },
      tracking,
      avatars,
    } = this.room;
    const view = { scene, camera, canvas: renderer.domElement, tracking, crowd: avatars.crowd };
    this.disableGrabbing();
    const sides = settings.handReach > 0 ? [0, 1] : [];
    const inputs = (this.handInputs = sides.map((side) => new HandGrabbing(side, context, settings)));
    if (settings.pointerReach > 0) this.pointer = new PointerGrabbing(view, context, settings);
    return () => {
      if (this.handInputs === inputs) this.disableGrabbing();
    };
  }

  private disableGrabbing(): void {
    for (const input of this.handInputs) input.dispose(this.room.tracking.sample);
    this.pointer?.dispose();
    this.handInputs = [];
    this.pointer = undefined;
  }
}

export const start = (context: FeatureContext): ObjectsFeature => new ObjectsFeature(context);
