import {
  Pose,
  sharedNow,
  shiftSharedNow,
  vec3,
  type Appearance,
  type AppearanceWish,
  type Binding,
  type Moderation,
  type PairingOffer,
  type Seat,
  type Shape,
  type TopicMessage,
} from '@kinroom/core';
import { proxy, transfer, type ProxyMarked } from 'comlink';
import { upgradeToDatagrams, type WebTransportClass } from '../datagrams/upgrade.ts';
import type { ConnectOptions } from '../session/options.ts';
import { Session } from '../session/session.ts';
import type { Environment, MessageType } from '../session/transport.ts';
import { copyIdleFace } from '../idle-face/copy-idle-face.ts';
import { TrackingSample } from '../solve/sample.ts';
import type { RemoteSeat } from '../playout/remote-seat.ts';
import type { SeatedBody } from '../solve/seat/seated-body.ts';
import type { WorkerVoice } from './worker-voice.ts';
import { CrowdPoser, type NoSkeleton, type RoomSkeleton, type RowAssignment } from './crowd-poser.ts';
import {
  BYTES_DOWN_AT,
  BYTES_UP_AT,
  COUNT_AT,
  DISPLAY_TIME_AT,
  EMOTE_WEIGHT_AT,
  IS_EDITED_AT,
  LOSS_AT,
  ROUND_TRIP_AT,
  WEARER_ID,
  WORKER_MS_AT,
  copyOut,
  slotStart,
  writeSlot,
  type Exchange,
} from './exchange.ts';
import type { Admitted, WorkerEvent } from './events.ts';
import type { AttachedLips } from './attached-lips.ts';
import { importScript } from './import-script.ts';
import { settle, type Outcome } from './outcome.ts';
import { LocalBody } from './local-body.ts';

const seatsScript = () =>
  Reflect.get(globalThis, 'kinroomSeats') as { SeatedBody: typeof SeatedBody; RemoteSeat: typeof RemoteSeat };

/** What a page's worker does: solve the local member's body, send it, and pose everyone else. */
export class RoomWorker {
  readonly localBody: LocalBody & ProxyMarked = proxy(new LocalBody());
  /** Undefined until `loadVoice`. */
  voice!: WorkerVoice & ProxyMarked;
  private readonly environment: Environment;
  private readonly sample = new TrackingSample();
  private readonly pose = new Pose();
  private crowd: CrowdPoser | undefined;
  private session: Session | undefined;
  private notify: (event: WorkerEvent) => void = () => {};
  private lastError = '';
  private weightsUrl: string | undefined;
  private isSpectator = false;
  /** Resolves to what went wrong, if anything. */
  private priorFailure: Promise<Error | void> | undefined;

  constructor(environment: Environment) {
    this.environment = environment;
  }

  /** Answers with its time, as soon as the worker's script has run. */
  ping(): number {
    return sharedNow();
  }

  /** Before `join`. */
  shiftClock(ms: number): void {
    shiftSharedNow(ms);
  }

  /** Before `join`. Otherwise the weights are beside the worker's script. */
  findWeightsAt(url: string): void {
    this.weightsUrl = url;
  }

  /** A function cannot cross inside the options, so `token` is apart. */
  join(options: ConnectOptions, token?: ConnectOptions['token']): Promise<Outcome<Admitted>> {
    return settle(async () => {
      const session = (this.session = await Session.open({ ...options, token }, this.environment));
      this.isSpectator = options.spectator === true;
      if (!this.isSpectator)
        this.priorFailure = this.localBody.loadPrior(this.weightsUrl).catch((error: Error) => error);
      return {
        wardrobe: session.appearances.wardrobe,
        hasAppState: session.hasAppState,
        topics: session.activeTopics,
        datagrams: session.connection.link.welcome.datagrams,
      };
    });
  }

  /** Sends the page a `joined` event, and from then on all that happens. */
  start(notify: (event: WorkerEvent) => void): void {
    const session = this.joined();
    this.notify = notify;
    session.onVoice = (member, packet) => this.voice?.handlePacket(member, packet);
    let sentShape: Shape | undefined;
    session.pairing.onFrame = ({ data, shape }, bits) => {
      notify({
        type: 'bridgeFrame',
        frame: { bits, data, shape: shape === sentShape ? undefined : shape.data },
      });
      sentShape = shape;
    };
    session.start((event) => {
      this.voice?.handleEvent(event);
      notify(event);
    });
    void this.priorFailure?.then((error) => {
      if (error)
        notify({ type: 'error', cause: `the body is solved without its learned prior: ${error.message}` });
    });
  }

  /** Nobody else is posed until there is a skeleton, and they have a row. */
  useSkeleton(skeleton: RoomSkeleton | NoSkeleton): void {
    this.crowd = new CrowdPoser(skeleton);
    this.crowd.isSpectator = this.isSpectator;
  }

  loadScript(url: string): Promise<void> {
    return importScript(url);
  }

  /** Imports the script that has the `adaptive` mode's code. Until then, that mode is `positions`. */
  async loadAdaptive(url: string): Promise<void> {
    try {
      await this.loadScript(url);
      this.crowd?.rebind(Reflect.get(globalThis, 'kinroomAdaptiveBinding') as typeof Binding);
    } catch (error) {
      const cause = `others' outfits cannot keep their own shape: ${(error as Error).message}`;
      this.notify({ type: 'error', cause });
    }
  }

  async loadSeats(url: string): Promise<void> {
    await this.loadScript(url);
    this.localBody.seated = new (seatsScript().SeatedBody)();
  }

  async loadVoice(url: string): Promise<void> {
    await this.loadScript(url);
    this.voice ??= proxy(
      new (Reflect.get(globalThis, 'kinroomVoice') as typeof WorkerVoice)(
        this.joined().connection,
        (event, ports = []) => this.notify(transfer(event, ports)),
      ),
    );
  }

  /** Until a channel is open, the WebSocket carries everything. */
  useDatagrams(): void {
    upgradeToDatagrams(this.joined(), () => Reflect.get(globalThis, 'WebTransport') as WebTransportClass);
  }

  setSeat(id: number, seat: Seat | undefined): void {
    const member = this.joined().members.get(id);
    if (member) member.seat = seat && new (seatsScript().RemoteSeat)(seat);
  }

  assignRow(assignment: RowAssignment): void {
    this.crowd?.assignRow(assignment);
  }

  releaseRow(id: number): void {
    this.crowd?.releaseRow(id);
  }

  /** Moves a member's lips by the frames that come down a port, or stops. The script for lips must be loaded. */
  attachLips(id: number, port: MessagePort | undefined): void {
    this.crowd?.lips.get(id)?.close();
    const Lips = Reflect.get(globalThis, 'kinroomAttachedLips') as typeof AttachedLips;
    if (port) this.crowd?.lips.set(id, new Lips(port));
    else this.crowd?.lips.delete(id);
  }

  wear(wish: AppearanceWish): Promise<Appearance> {
    return this.joined().wear(wish);
  }

  frame(exchange: Exchange): Exchange {
    const started = performance.now();
    const { localBody, sample, pose } = this;
    const session = this.joined();
    if (exchange.poses.length < slotStart(session.members.size + 1)) {
      const request = exchange.poses;
      (exchange.poses = new Float64Array(slotStart(2 * session.members.size + 1))).set(request);
    }
    const { poses, palette } = exchange;

    copyOut(sample.data, poses, 0, TrackingSample.SIZE);
    if (this.isSpectator) {
      vec3.copy(pose.hips, sample.head.position);
      pose.scale = 1;
      pose.resize(sample.scale).transform(sample.rig.position, sample.rig.rotation);
    } else localBody.solve(sample);
    poses[EMOTE_WEIGHT_AT] = localBody.emoteWeight;
    poses[COUNT_AT] = 0;
    if (localBody.started) {
      const { position, rotation } = sample.platform === 0 ? sample.rig : sample.rigOnGround;
      pose.copy(localBody.pose).resize(sample.scale).transform(position, rotation).platform = sample.platform;
      if (poses[IS_EDITED_AT]) copyOut(pose.data, poses, slotStart(0), pose.data.length);
      // The page learns of a teleport a frame after it shows it.
      pose.cuts = localBody.pose.cuts;
      this.sendPose(session, pose);
    }

    const lead = Math.max(0, poses[DISPLAY_TIME_AT] - this.environment.clock.now());
    if (this.crowd) this.crowd.pinned = session.pins.ids;
    this.crowd?.write(session, localBody.started || this.isSpectator ? pose : undefined, lead, exchange);
    if (localBody.started) {
      copyIdleFace(localBody.pose, pose);
      writeSlot(poses, slotStart(poses[COUNT_AT]++), WEARER_ID, sample.time, localBody.pose);
    }
    const { link } = session.connection;
    poses[BYTES_UP_AT] = link.bytesSent;
    poses[BYTES_DOWN_AT] = link.bytesReceived;
    poses[ROUND_TRIP_AT] = link.roomClock.roundTrip;
    poses[LOSS_AT] = link.loss ?? -1;
    poses[WORKER_MS_AT] = performance.now() - started;
    return transfer(exchange, [poses.buffer, palette.buffer]);
  }

  /** The room's time less the page's. */
  clockOffset(): number | undefined {
    return this.session?.connection.clock.fromLocal(0);
  }

  pin(ids: number[]): void {
    this.session?.pin(ids);
  }

  /** Resolves to all the identities that are now blocked. */
  async block(identity: string, isBlocked: boolean): Promise<string[]> {
    const { blocks } = this.joined();
    await blocks.set(identity, isBlocked);
    return [...blocks.identities];
  }

  moderate(moderation: Moderation): Promise<void> {
    return this.joined().moderate(moderation);
  }

  pairBridge(): Promise<PairingOffer> {
    return this.joined().pairing.offer();
  }

  unpairBridge(): Promise<void> {
    return this.joined().pairing.end();
  }

  send(type: MessageType, payload: unknown): void {
    this.joined().appMessages.send(type, payload);
  }

  sendBytes(type: MessageType, bytes: Uint8Array): void {
    this.joined().appMessages.sendBytes(type, bytes);
  }

  request(type: MessageType, payload: unknown, options?: { timeout?: number }): Promise<Outcome<unknown>> {
    return settle(() => this.joined().appMessages.request(type, payload, options));
  }

  sendTopic(message: TopicMessage): void {
    this.joined().sendTopic(message);
  }

  checkConnection(): void {
    this.session?.connection.check();
  }

  async leave(): Promise<void> {
    await this.session?.close();
  }

  private joined(): Session {
    if (!this.session) throw new Error('the worker has not joined a room');
    return this.session;
  }

  /** A pose that cannot travel, such as one under a broken player rig, is reported once and skipped. */
  private sendPose(session: Session, pose: Pose): void {
    try {
      session.sender.push(pose, session.connection.clock.fromLocal(this.sample.time));
      this.lastError = '';
    } catch (error) {
      const cause = `a pose was not sent: ${(error as Error).message}`;
      if (cause !== this.lastError) this.notify({ type: 'error', cause });
      this.lastError = cause;
    }
  }
}
