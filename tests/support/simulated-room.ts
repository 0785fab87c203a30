// The real relay and real sessions, joined by simulated links, in made-up time.
import {
  CODEBOOKS,
  MAX_PINS,
  ManualClock,
  Message,
  NEAR,
  Pose,
  StreamEncoder,
  readPoseMessage,
  readUplinkBundle,
  readVoiceMessage,
  type DatagramChannel,
  type DatagramPath,
  type RosterEntry,
} from '@kinroom/core';
import { createPortPath } from '../../packages/room-server/src/relay/port-datagrams.ts';
import { Relay, type RelayPort } from '../../packages/room-server/src/relay/relay.ts';
import { setLinkChannel } from '../../packages/solver-worker/src/session/link-datagrams.ts';
import { Session } from '../../packages/solver-worker/src/session/session.ts';
import type {
  JoinOrResume,
  MessageType,
  Transport,
  TransportListener,
} from '../../packages/solver-worker/src/session/transport.ts';
import { SimulatedLink, type LinkConditions, type SimulatedStream } from './simulated-link.ts';

/** Sets the pose for a time in milliseconds. */
export type Act = (time: number, pose: Pose) => Pose;

/** A member with a session and a link of their own. It is the session's transport, and the server's end too. */
export class SimulatedClient implements Transport {
  readonly attempt = { wasReserved: true, wasRefused: false, isExpired: false };
  readonly roomId = 'simulated';
  readonly clusterAddresses = [];
  readonly resumeToken = undefined;
  readonly roster = new Map<string, RosterEntry>();
  readonly id: number;
  readonly sessionId: string;
  readonly link: SimulatedLink;
  readonly port: RelayPort;
  isOpen = false;
  session!: Session;
  /** The server's end. */
  path: DatagramPath | undefined;
  channel: { client: DatagramChannel; server: DatagramChannel } | undefined;
  /** Called with each bundle that the relay makes for them, and each message that it is given by them. */
  onBundle: ((bundle: Uint8Array) => void) | undefined;
  onMessage: ((type: MessageType, payload: unknown) => void) | undefined;
  private readonly room: SimulatedRoom;
  private readonly socket: { up: SimulatedStream; down: SimulatedStream };
  private listener!: TransportListener;

  constructor(room: SimulatedRoom, id: number, link: SimulatedLink) {
    this.room = room;
    this.id = id;
    this.sessionId = String(id);
    this.link = link;
    this.socket = link.connect();
    this.port = room.relay.join(id, (bundle) => {
      this.onBundle?.(bundle);
      if (!this.path?.send(bundle)) this.sendDown(Message.bundle, bundle.slice());
    });
  }

  /** Gives both ends a new channel. */
  openChannel(): void {
    this.channel = this.link.openChannel();
    this.path ??= createPortPath(this.room.relay, this.port, this.room.clock, {
      sendPacket: (bytes) => this.sendDown(Message.packet, bytes.slice()),
      admit: () => true,
      noteSent: () => {},
      handleMessage: (type, bytes) => this.serve(type, type === Message.ack ? bytes[0] : bytes),
    });
    this.path.setChannel(this.channel.server);
    setLinkChannel(this.session.connection.link, this.channel.client);
  }

  /** Tells the client of a change to the roster. */
  list(id: number, isListed: boolean): void {
    this.socket.down.send(40, () => {
      const name = String(id);
      if (isListed) this.roster.set(name, { id, name, identity: name, role: 'member' });
      else this.roster.delete(name);
      this.listener.handleRoster([name]);
    });
  }

  async open(_: JoinOrResume, listener: TransportListener): Promise<void> {
    this.listener = listener;
    this.isOpen = true;
    this.sendDown(Message.welcome, {
      id: this.id,
      limits: { pins: MAX_PINS, messageBytes: 4096, graceSeconds: 30, voices: 4, scale: [0.1, 10] },
      tables: Object.values(CODEBOOKS).map(({ tables }) => tables),
    });
  }

  send(type: MessageType, payload: unknown): void {
    this.socket.up.send(this.sizeOf(payload), () => this.serve(type, payload));
  }

  sendBytes(type: MessageType, bytes: Uint8Array): void {
    this.send(type, bytes.slice());
  }

  async request(): Promise<void> {}

  sizeOf(payload: unknown): number {
    return payload instanceof Uint8Array ? payload.length : 9;
  }

  async leave(): Promise<void> {}

  close(): void {
    this.isOpen = false;
    this.socket.up.close();
    this.socket.down.close();
  }

  private sendDown(type: number, payload: unknown): void {
    this.socket.down.send(this.sizeOf(payload), () => this.listener.handleMessage(type, payload));
  }

  /** A pose that is refused throws, since no link may cause that. */
  private serve(type: MessageType, payload: unknown): void {
    const { sender, downlink } = this.port;
    const now = this.room.clock.now();
    const bytes = payload as Uint8Array;
    if (type === Message.packet) return this.path?.handlePacket(bytes);
    this.onMessage?.(type, payload);
    if (type === Message.clock) this.sendDown(type, [payload, now, 0, ...this.room.intervals]);
    else if (type === Message.bundle) readUplinkBundle(bytes, (inner, message) => this.serve(inner, message));
    else if (type === Message.ack) downlink.congestion.acknowledge(payload as number, now);
    else if (type === Message.listen) downlink.voices.want(payload === true);
    else if (type === Message.voice) {
      sender!.voice.accept(readVoiceMessage(bytes)!, now);
      this.room.clock.after(0, () => this.room.relay.runVoices(Math.round(now)));
    } else if (type === Message.pose || type === Message.scaledPose) {
      const message = readPoseMessage(bytes, type === Message.scaledPose);
      downlink.congestion.acknowledge(message.ack, now);
      try {
        sender!.uplink.accept(message, now);
      } catch (cause) {
        throw new Error(`a pose of member ${this.id} was refused`, { cause });
      }
    }
  }
}

export class SimulatedRoom {
  readonly clock = new ManualClock();
  readonly relay = new Relay();
  /** The end of a `ClockReply`. */
  readonly intervals: number[];
  private readonly clients: SimulatedClient[] = [];
  private readonly listed = new Set<number>();
  private readonly extras = new Map<RelayPort, (time: number) => void>();
  private lastId = 0;

  constructor({ tickFrames = 1, batches = false } = {}) {
    const interval = tickFrames * NEAR.frameMs;
    this.intervals = batches ? [interval, interval] : [interval];
    this.clock.every(interval, () => {
      const time = Math.round(this.clock.now());
      for (const send of this.extras.values()) send(time);
      this.relay.run(time);
    });
  }

  /** Joins on the WebSocket, which takes a few round trips of the room's time. */
  async join(seed: number, conditions?: Partial<LinkConditions>): Promise<SimulatedClient> {
    const { clock } = this;
    const client = new SimulatedClient(this, ++this.lastId, new SimulatedLink(clock, seed, conditions));
    const options = { url: 'http://simulated', room: 'r', name: client.sessionId, reconnect: false };
    const opening = Session.open(options, { clock, createTransport: () => client });
    for (const id of this.listed) client.list(id, true);
    this.clients.push(client);
    this.list(client.id, true);
    const settled = opening.then(
      () => true,
      () => true,
    );
    const turn = (): Promise<false> => new Promise((resolve) => setImmediate(resolve, false));
    while (!(await Promise.race([settled, turn()]))) clock.advance(1);
    client.session = await opening;
    client.session.start(() => {});
    return client;
  }

  /** Adds a member who is at the server itself, and gets nothing. */
  addExtra(act: Act): RelayPort {
    const port = this.relay.join(++this.lastId, () => {});
    const encoder = new StreamEncoder(NEAR);
    const pose = new Pose();
    let sequence = 0;
    this.list(this.lastId, true);
    this.extras.set(port, (time) => {
      const { isKeyframe, bytes, scaling } = encoder.encode(act(time, pose));
      const frame = { isKeyframe, bytes: bytes.slice(), scaling: scaling?.slice() };
      port.sender!.uplink.accept({ ...frame, sequence: sequence++ % 128, ack: 0, time }, time);
    });
    return port;
  }

  removeExtra(port: RelayPort): void {
    this.extras.delete(port);
    this.relay.leave(port);
    this.list(port.sender!.id, false);
  }

  /** Has a client give its session poses, as a page does at 72 Hz. Returns a function that stops it. */
  perform({ session }: SimulatedClient, act: Act): () => void {
    const pose = new Pose();
    return this.clock.every(1000 / 72, () => {
      const time = session.connection.clock.now();
      session.sender.push(act(time, pose), time);
    });
  }

  private list(id: number, isListed: boolean): void {
    if (isListed) this.listed.add(id);
    else this.listed.delete(id);
    for (const client of this.clients) client.list(id, isListed);
  }
}
