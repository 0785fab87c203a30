import type { Client } from '@colyseus/core';
import { Message } from '@kinroom/core';
import type { DatagramClient, RoomDatagrams } from '../config/room-datagrams.ts';
import type { Participant } from '../participants/participant.ts';
import type { Participants } from '../participants/participants.ts';
import type { DatagramPaths } from './datagram-paths.ts';

/** Passes participants' requests for datagrams to the server's UDP port, and its channels back to them. */
export class DatagramRequests {
  private readonly port: RoomDatagrams | undefined;
  private readonly participants: Participants;
  private readonly paths: DatagramPaths;
  private readonly clients = new WeakMap<Client, DatagramClient>();

  constructor(port: RoomDatagrams | undefined, participants: Participants, paths: DatagramPaths) {
    this.port = port;
    this.participants = participants;
    this.paths = paths;
  }

  handle(participant: Participant): void {
    const { client, datagramRequests } = participant;
    if (!this.port?.isOpen) return;
    // Each may lead to a handshake.
    if (!datagramRequests.take(performance.now()))
      return this.participants.expel(
        participant,
        'rate',
        `too many requests for datagrams: ${datagramRequests.limit}`,
      );
    if (!this.clients.has(client)) this.clients.set(client, this.clientOf(participant));
    this.port.request(this.clients.get(client)!);
  }

  private clientOf(participant: Participant): DatagramClient {
    const { participants, paths } = this;
    const { client, identity, port } = participant;
    const isConnected = (): boolean => participants.of(client) === participant;
    return {
      identity,
      get isConnected() {
        return isConnected();
      },
      get lateAcks() {
        return port.downlink.congestion.lateAcks;
      },
      get loss() {
        const { path } = participant;
        return isConnected() && path?.isInUse ? Math.max(path.sendLoss, path.receiveLoss) : undefined;
      },
      sendTicket: (ticket) => client.send(Message.datagrams, ticket),
      use(channel) {
        channel.onClose = () => {
          if (isConnected()) paths.setChannel(participant, undefined);
        };
        paths.setChannel(participant, channel);
      },
    };
  }
}
