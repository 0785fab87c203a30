import { REFUSAL_CODES } from '@kinroom/core';
import { Counter, Gauge, Histogram, Registry, collectDefaultMetrics } from 'prom-client';
import type { Monitor } from '../config/monitor.ts';
import { droppedLogLines } from './log.ts';

const TICK_BUCKETS = [0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.033, 0.066, 0.133, 0.5];
const CAPACITY_LIMITS = [
  'members',
  'identityClients',
  'addressGuests',
  'rooms',
  'addressRooms',
  'busyPercent',
];

export interface MetricReadings {
  rooms(): number;
  isFull(): boolean;
  load(): { meanBusy: number; sheddingRooms: number };
  mostAddressRooms(): number;
  connections(): number;
  /** The share of datagrams lost, for each client that uses them. */
  datagramLosses(): number[];
  datagramWaiting(): number;
  /** Given only with Redis. */
  redis?(): boolean;
}

let processRegistry: Registry | undefined;

/** Node's default metrics. Their collectors cannot be stopped, so all servers of a process share them. */
function processMetrics(): Registry {
  if (!processRegistry) collectDefaultMetrics({ register: (processRegistry = new Registry()) });
  return processRegistry;
}

/** The registry is the server's own: an app's use of prom-client is left alone. */
export function createMetrics(readings: MetricReadings): Omit<Monitor, 'log'> & { registry: Registry } {
  const registry = Registry.merge([processMetrics()]);
  const named = (name: string, help: string) => ({ name: `kinroom_${name}`, help, registers: [registry] });
  const watch = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      ...named(name, help),
      collect() {
        this.set(read());
      },
    });

  watch('rooms', 'Rooms in this process.', () => readings.rooms());
  watch('most_address_rooms', 'The most of them that one address has opened.', () =>
    readings.mostAddressRooms(),
  );
  watch('full', '1 while this process opens no new room.', () => Number(readings.isFull()));
  watch(
    'busy_ratio',
    'The share of recent seconds in which the event loop worked.',
    () => readings.load().meanBusy,
  );
  watch('shedding_rooms', 'Rooms that have lowered their rates.', () => readings.load().sheddingRooms);
  watch('connections', 'Open WebSockets.', () => readings.connections());
  watch('datagram_clients', 'Clients whose poses go as datagrams.', () => readings.datagramLosses().length);
  watch('datagram_waiting_clients', 'Clients that wait for a place.', () => readings.datagramWaiting());
  watch('datagram_loss_ratio', "The mean of clients' shares of datagrams lost.", () =>
    readings.datagramLosses().reduce((sum, loss, _, all) => sum + loss / all.length, 0),
  );
  watch('dropped_log_lines', 'Lines dropped so far while nothing read stderr.', droppedLogLines);
  if (readings.redis) watch('redis_connected', '1 while Redis answers.', () => Number(readings.redis?.()));
  const members = new Gauge(named('members', 'Members of rooms, with those who are away.'));
  const received = new Counter(named('received_bytes_total', 'Bytes that rooms took from clients.'));
  const sent = new Counter(named('sent_bytes_total', 'Bytes that rooms sent to clients.'));
  const skips = new Counter(named('skipped_listeners_total', 'Times that a tick skipped a slow listener.'));
  const ticks = new Histogram({ ...named('tick_seconds', "One room's tick."), buckets: TICK_BUCKETS });
  const refusals = new Counter({
    ...named('refusals_total', 'Joins refused and clients sent away.'),
    labelNames: ['reason'],
  });
  for (const reason of Object.keys(REFUSAL_CODES)) refusals.inc({ reason }, 0);
  const limitRefusals = new Counter({
    ...named('limit_refusals_total', 'Joins refused by a limit on clients or rooms.'),
    labelNames: ['limit'],
  });
  for (const limit of CAPACITY_LIMITS) limitRefusals.inc({ limit }, 0);

  return {
    registry,
    refused(reason, limit) {
      refusals.inc({ reason });
      if (limit) limitRefusals.inc({ limit });
    },
    membersChanged: (by) => members.inc(by),
    ticked(milliseconds, bytesIn, bytesOut, skipped) {
      ticks.observe(milliseconds / 1000);
      received.inc(bytesIn);
      sent.inc(bytesOut);
      skips.inc(skipped);
    },
  };
}
