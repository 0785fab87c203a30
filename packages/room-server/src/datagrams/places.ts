// Which clients a process carries by datagrams. They cost more than a WebSocket, so the lossy links come first.
import type { DatagramClient } from '../config/room-datagrams.ts';

/** What is left after a second of a link's count of lossy seconds. */
const DECAY = 0.95;
/** A link is lossy above this count, which one stall does not reach. */
const LOSSY = 1.5;
/** A link is clean below this one, about 40 s after it was last lossy. */
const CLEAN = 0.2;
/** The least loss of datagrams that counts. */
const LEAST_LOSS = 0.005;

interface Entry {
  readonly client: DatagramClient;
  lossySeconds: number;
  lateAcks: number;
  /** Known once it has connected by UDP. */
  network?: string;
  /** Set while it has a place. */
  channel?: { end(): void };
}

export class Places {
  private readonly limit: number;
  private readonly entries = new Map<DatagramClient, Entry>();
  /** In the order of asking. */
  private readonly waiting = new Set<Entry>();
  private readonly holders = new Set<Entry>();
  private readonly invite: (client: DatagramClient) => void;

  /** An invitation keeps no place, or clients that never connect could keep them all. */
  constructor(limit: number, invite: (client: DatagramClient) => void) {
    this.limit = limit;
    this.invite = invite;
  }

  get waitingCount(): number {
    return this.waiting.size;
  }

  /** Of each client whose poses go by datagrams now. */
  get losses(): number[] {
    return [...this.holders].flatMap(({ client }) => client.loss ?? []);
  }

  request(client: DatagramClient): void {
    const entry = this.entries.get(client) ?? { client, lossySeconds: 0, lateAcks: client.lateAcks };
    this.entries.set(client, entry);
    this.vacate(entry);
    if (this.waiting.size === 0 && this.placeFor(entry) === 'free') this.invite(client);
    else this.waiting.add(entry);
  }

  /** Gives a client that has connected a place, if there is one for it by now. */
  take(client: DatagramClient, network: string, channel: { end(): void }): boolean {
    const entry = this.entries.get(client);
    if (!entry || !client.isConnected) return false;
    this.vacate(entry);
    entry.network = network;
    const place = this.placeFor(entry);
    if (!place) return false;
    if (place !== 'free') this.vacate(place);
    entry.channel = channel;
    this.waiting.delete(entry);
    this.holders.add(entry);
    return true;
  }

  /** Frees the place of a channel that has ended. */
  release(client: DatagramClient, channel: { end(): void }): void {
    const entry = this.entries.get(client);
    if (entry?.channel === channel) this.vacate(entry);
  }

  /** Once a second. */
  review(): void {
    for (const entry of this.entries.values()) {
      const { isConnected, lateAcks, loss = 0 } = entry.client;
      const wasLossy = lateAcks > entry.lateAcks || loss >= LEAST_LOSS;
      entry.lossySeconds = DECAY * entry.lossySeconds + Number(wasLossy);
      entry.lateAcks = lateAcks;
      if (isConnected) continue;
      this.vacate(entry);
      this.waiting.delete(entry);
      this.entries.delete(entry.client);
    }
    let free = this.limit - this.holders.size;
    let clean = [...this.holders].filter(isClean).length;
    for (const entry of [...this.waiting].sort((a, b) => Number(isLossy(b)) - Number(isLossy(a)))) {
      if (free === 0 && !(clean > 0 && isLossy(entry))) break;
      const place = this.placeFor(entry);
      if (!place || (place === 'free' ? free : clean) === 0) continue;
      if (place === 'free') free--;
      else clean--;
      this.waiting.delete(entry);
      this.invite(entry.client);
    }
  }

  /** A free place, or the holder that would give way. One network or identity gets at most half of the places. */
  private placeFor(entry: Entry): 'free' | Entry | undefined {
    const holders = [...this.holders];
    const fullGroups = [
      holders.filter(({ network }) => network === entry.network),
      holders.filter(({ client }) => client.identity === entry.client.identity),
    ].filter((group) => group.length >= this.limit / 2);
    if (fullGroups.length === 0 && holders.length < this.limit) return 'free';
    if (!isLossy(entry)) return undefined;
    return holders.find((holder) => isClean(holder) && fullGroups.every((group) => group.includes(holder)));
  }

  private vacate(entry: Entry): void {
    const { channel } = entry;
    entry.channel = undefined;
    this.holders.delete(entry);
    channel?.end();
  }
}

const isLossy = ({ lossySeconds }: Entry): boolean => lossySeconds > LOSSY;
const isClean = ({ lossySeconds }: Entry): boolean => lossySeconds < CLEAN;
