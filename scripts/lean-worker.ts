// Leaves out of a worker what Colyseus's SDK brings along and kinroom never calls. The SDK's versions are pinned,
// and the build fails if one of these modules moves.
import { parseSync, type Plugin } from 'vite';

const SDK = '/@colyseus/sdk/build/';
const SCHEMA = '/@colyseus/schema/build/index.mjs';
/** The schema library's file starts with its codecs of numbers and strings, which need nothing after them. */
const END_OF_PRIMITIVES = 'const registeredTypes = {};';

const STAND_INS: Record<string, string> = {
  'index.mjs': `
    export { Client } from './Client.mjs';
    export { Room } from './Room.mjs';
    export { CloseCode, ErrorCode, Protocol } from '@colyseus/shared-types';`,
  'Auth.mjs': 'export class Auth {}',
  'transport/H3Transport.mjs': 'export class H3TransportTransport {}',
  'serializer/SchemaSerializer.mjs': 'export class SchemaSerializer {}',
  // An app's room may announce inputs for Colyseus's prediction, which go through the app's own client.
  'input/RoomInput.mjs':
    'export class RoomInput { applyReflection() {} applyOptions() {} ackInput() { return -1; } reset() {} }',
  '3rd_party/discord.mjs': 'export const discordURLBuilder = undefined;',
  'fetchXHR.mjs': 'export const xhrFetch = undefined;',
};

/** A bundler keeps every method of a class. kinroom does its own reconnecting, and asks the room's clock itself. */
const UNCALLED: Record<string, readonly string[]> = {
  'Client.mjs': ['selectByLatency', 'getLatency', 'create', 'join', 'joinById'],
  'Room.mjs': ['ping', 'sendUnreliable', 'input', 'retryReconnection'],
  'Connection.mjs': ['reconnect'],
};

function withoutMethods(code: string, names: readonly string[]): string {
  const methods = parseSync('module.js', code)
    .program.body.flatMap((node) => (node.type === 'ClassDeclaration' ? node.body.body : []))
    .filter(
      (member) => 'key' in member && member.key.type === 'Identifier' && names.includes(member.key.name),
    );
  return methods.reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), code);
}

function leanSdk(): Plugin {
  const replaced = new Set<string>();
  return {
    name: 'kinroom:lean-sdk',
    transform(code, id) {
      const name = id.split(SDK)[1];
      if (Object.hasOwn(STAND_INS, name)) {
        replaced.add(name);
        return { code: STAND_INS[name], map: null };
      }
      if (Object.hasOwn(UNCALLED, name)) return { code: withoutMethods(code, UNCALLED[name]), map: null };
      if (!id.endsWith(SCHEMA)) return undefined;
      if (!code.includes(END_OF_PRIMITIVES)) this.error('@colyseus/schema has changed its layout');
      const primitives = code.slice(0, code.indexOf(END_OF_PRIMITIVES));
      return { code: `${primitives} export { encode, decode }; export class Decoder {}`, map: null };
    },
    generateBundle() {
      const missed = Object.keys(STAND_INS).filter((name) => !replaced.has(name));
      if (replaced.size > 0 && missed.length > 0) this.error(`@colyseus/sdk has no ${missed.join(', ')}`);
    },
  };
}

/** Vite's `worker` option. */
export const LEAN_WORKER = { format: 'es' as const, plugins: (): Plugin[] => [leanSdk()] };
