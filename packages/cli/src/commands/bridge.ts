import type { Socket } from 'node:dgram';
import { isIP } from 'node:net';
import { openSession, type ConnectOptions, type Connection } from '@kinroom/solver-worker';
import { perform } from '../bots/pose-scripts.ts';
import { PairedBridge } from '../bridge/paired-bridge.ts';
import type { Input } from '../bridge/input.ts';
import { BridgeInputs } from '../bridge/inputs.ts';
import { addressesOf, listen } from '../bridge/listen.ts';
import { liveScript } from '../bridge/live-script.ts';
import { LiveLinkInput } from '../bridge/live-link-input.ts';
import { printable, showStatus } from '../bridge/status.ts';
import { VmcInput } from '../bridge/vmc-input.ts';
import type { Args, Command } from '../command.ts';
import { HEAD_GAIN_FLAG, headGainOf } from '../motion-files.ts';
import { RECONNECT_FLAG, ROOM_FLAGS, reconnectSeconds } from '../shared-flags.ts';
import { interruption, queueOutput } from '../terminal.ts';

const DEFAULT_PORTS = { 'live-link': 11_111, vmc: 39_539 };
const DEFAULT_NAME = 'Performer';

/** Where a bridge's poses go: into the room as a member of its own, or to one paired member. */
interface Output {
  description: string;
  connection: Connection;
  /** May resolve to a last line for the user. */
  run(stop: AbortSignal): Promise<string | undefined>;
  close(): Promise<void>;
}

export const bridge: Command = {
  summary:
    'Takes Live Link Face and VMC over UDP, and performs them in a room or feeds them to a paired member.',
  flags: {
    ...ROOM_FLAGS,
    name: { value: 'N', help: `the member's name; ${DEFAULT_NAME} by default` },
    avatar: { value: 'A', help: "the performer's whole avatar: its name in the room's wardrobe, or its URL" },
    pair: { value: 'CODE', help: 'feed the member whose page shows this code, and stay unseen' },
    host: { value: 'H', help: 'the IP address to listen on; by default all, so that a phone can reach it' },
    'live-link-port': { value: 'N', help: `${DEFAULT_PORTS['live-link']} by default; 0 picks a free one` },
    'vmc-port': { value: 'N', help: `${DEFAULT_PORTS.vmc} by default; 0 picks a free one` },
    'no-live-link': { help: 'do not listen for Live Link Face' },
    'no-vmc': { help: 'do not listen for VMC' },
    'live-link-from': { value: 'S', help: 'hear only the phone with this IP address or subject name' },
    'vmc-from': { value: 'A', help: 'hear only the VMC sender at this IP address' },
    'head-gain': HEAD_GAIN_FLAG,
    reconnect: {
      ...RECONNECT_FLAG,
      help: 'seconds to keep trying after the connection drops; no end by default',
    },
  },
  isLive: true,
  async run(args) {
    queueOutput(process.stdout, process.stderr);
    for (const flag of ['name', 'avatar'])
      if (args.has('pair') && args.has(flag)) throw new Error(`--${flag} is for a member, not for --pair`);
    const avatar = args.text('avatar');
    const host = addressFlag(args, 'host') ?? '0.0.0.0';
    const inputs = new BridgeInputs(
      new LiveLinkInput(args.text('live-link-from'), headGainOf(args)),
      new VmcInput(addressFlag(args, 'vmc-from')),
    );
    const ports = portsOf(args, inputs);
    const options = {
      url: args.text('url')!,
      room: args.text('room')!,
      name: args.has('pair') ? 'bridge' : (args.text('name') ?? DEFAULT_NAME),
      appearance: avatar === undefined ? undefined : URL.canParse(avatar) ? { url: avatar } : { avatar },
      token: args.text('token'),
      reconnect: args.has('reconnect') ? reconnectSeconds(args) : true,
    };
    const sockets = new Map<Input, Socket>();
    let output: Output | undefined;
    try {
      // Before the join, so that a port in use does not spend the code.
      for (const [input, port] of ports) sockets.set(input, await listen(input, host, port));
      const code = args.text('pair');
      output = await (code === undefined ? asPerformer(options, inputs) : asPaired(options, code, inputs));
      const stop = interruption();
      console.log(output.description);
      for (const [{ protocol }, socket] of sockets)
        console.log(
          `${protocol}: send to ${addressesOf(host).join(' or ')}, UDP port ${socket.address().port}`,
        );
      const endStatus = showStatus(inputs, [...sockets.keys()], output.connection);
      const lastLine = await output.run(stop).finally(endStatus);
      if (lastLine) console.log(lastLine);
    } finally {
      for (const socket of sockets.values()) socket.close();
      await output?.close();
    }
  },
};

function addressFlag(args: Args, name: string): string | undefined {
  const text = args.text(name);
  if (text === undefined || isIP(text)) return text;
  throw new Error(`--${name} must be an IP address like 192.168.1.20, not ${JSON.stringify(text)}`);
}

function portsOf(args: Args, { liveLink, vmc }: BridgeInputs): Map<Input, number> {
  const ports = new Map<Input, number>();
  for (const name of ['live-link', 'vmc'] as const) {
    const port = args.whole(`${name}-port`, 0, 65_535) ?? DEFAULT_PORTS[name];
    if (!args.has(`no-${name}`)) ports.set(name === 'vmc' ? vmc : liveLink, port);
  }
  if (ports.size === 0) throw new Error('--no-live-link and --no-vmc leave nothing to listen for');
  return ports;
}

async function asPerformer(options: ConnectOptions, inputs: BridgeInputs): Promise<Output> {
  const member = await openSession({ ...options, sendOnly: true });
  const { connection, lost } = member;
  return {
    description: `Performing in ${printable(options.room)}. Ctrl-C leaves.`,
    connection,
    async run(stop) {
      await perform(member, liveScript(inputs), AbortSignal.any([stop, lost]));
      lost.throwIfAborted();
      return undefined;
    },
    close: () => member.close(),
  };
}

async function asPaired(options: ConnectOptions, code: string, inputs: BridgeInputs): Promise<Output> {
  const paired = await PairedBridge.pair(options, code);
  return {
    description: `Paired with ${printable(paired.memberName) || 'a member'}. Ctrl-C ends it.`,
    connection: paired.session.connection,
    async run(stop) {
      const cause = await paired.stream(inputs, stop);
      return cause && `The pairing is over: ${printable(cause)}.`;
    },
    close: () => paired.close(),
  };
}
