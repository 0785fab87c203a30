import { Message, systemClock, type DatagramChannel } from '@kinroom/core';
import { allowMessage, type BytesHandlers, type Traffic } from '../participants/client-guards.ts';
import type { Participant } from '../participants/participant.ts';
import type { Participants } from '../participants/participants.ts';
import { createPortPath } from '../relay/port-datagrams.ts';
import type { Relay } from '../relay/relay.ts';

/** Moves participants' poses, voices and moving objects to datagrams, once they have a channel. */
export class DatagramPaths {
  private readonly relay: Relay;
  private readonly participants: Participants;
  private readonly traffic: Traffic;
  private readonly handlers: BytesHandlers;

  constructor(relay: Relay, participants: Participants, traffic: Traffic, handlers: BytesHandlers) {
    this.relay = relay;
    this.participants = participants;
    this.traffic = traffic;
    this.handlers = handlers;
  }

  /**
   * Gives a connected participant a channel, or takes it away. The caller keeps its `onClose`, and closes it. A
   * connection's end takes it away too. `participant.path` tells whether it is in use, and the loss.
   */
  setChannel(participant: Participant, channel: DatagramChannel | undefined): void {
    const { participants, traffic } = this;
    const { client, port } = participant;
    const isCurrent = (): boolean => participants.of(client) === participant;
    if (channel && isCurrent())
      participant.path ??= createPortPath(this.relay, port, systemClock, {
        sendPacket: (bytes) => client.sendBytes(Message.packet, bytes),
        // Repairs come in bursts, so a few too many are only dropped. The messages in them count as any others.
        admit: (bytes) => {
          traffic.bytesIn += bytes;
          const { packets, excessDatagrams } = participant;
          const now = performance.now();
          if (packets.take(now)) return true;
          if (!excessDatagrams.take(now))
            participants.expel(participant, 'rate', `too many datagrams: ${packets.limit}`);
          return false;
        },
        noteSent: (bytes) => void (traffic.bytesOut += bytes),
        handleMessage: (type, bytes) => {
          if (isCurrent() && allowMessage(participant, participants, performance.now()))
            this.handlers.get(type)?.(participant, bytes);
        },
      });
    participant.path?.setChannel(channel);
  }
}
