// Which source file may import what. docs/architecture.md gives the reasons.
import { dirname, join, relative } from 'node:path/posix';

/** What each workspace's source may import: other workspaces, and packages by name or scope. */
const PACKAGES: Record<string, readonly string[]> = {
  core: [],
  'solver-worker': ['@kinroom/core'],
  'room-server': ['@kinroom/core'],
  'web-client': [
    '@kinroom/core',
    '@kinroom/solver-worker',
    '@pixiv/three-vrm',
    '@met4citizen/headaudio',
    '@colyseus/schema',
    'three',
    'comlink',
  ],
  'avatar-pipeline': [
    '@kinroom/core',
    'node:',
    '@gltf-transform',
    'meshoptimizer',
    'draco3dgltf',
    'sharp',
    'ktx2-encoder',
    'fflate',
    'three',
  ],
  lobby: ['@kinroom/core/lobby-plan', 'three', 'idb-keyval', 'fflate'],
  cli: [
    '@kinroom/core',
    '@kinroom/solver-worker',
    '@kinroom/avatar-pipeline',
    '@kinroom/room-server',
    '@kinroom/web-client',
    'node:',
    '@gltf-transform',
    'meshoptimizer',
    'draco3dgltf',
    '@audio/decode-wav',
    'osc-min',
    'qrcode',
    'selfsigned',
  ],
};

const SERVER_PACKAGES = [
  'node:',
  '@colyseus/core',
  '@colyseus/schema',
  'express',
  'jose',
  'msgpackr',
  'pino',
  'prom-client',
  'proxy-addr',
  'ioredis',
  'ipaddr.js',
  'aws4fetch',
];

/** What one folder may import besides. The relay has no entry: it gets only core, so it runs with no server around it. */
const FOLDER_PACKAGES: Record<string, readonly string[]> = {
  'solver-worker/colyseus': ['@colyseus/sdk', '@colyseus/schema'],
  'solver-worker/worker': ['comlink'],
  'web-client/webcam': ['@mediapipe/tasks-vision'],
  'solver-worker/voice': ['libopus-wasm'],
  'solver-worker/uploads': ['fflate'],
  ...Object.fromEntries(
    [
      '',
      'config',
      'participants',
      'access',
      'bridge',
      'directing',
      'store',
      'uploads',
      'room',
      'cluster',
      'http',
    ].map((folder) => [`room-server/${folder}`, SERVER_PACKAGES]),
  ),
  'room-server/colyseus': [...SERVER_PACKAGES, '@colyseus'],
  'room-server/datagrams': ['node:', 'rwebtransport', 'selfsigned'],
  'room-server/objects': SERVER_PACKAGES,
  'room-server/uploads': SERVER_PACKAGES,
  'cli/loadtest': ['ws', '@colyseus/sdk', '@colyseus/schema'],
};

/**
 * The folders of a workspace that each of its folders may import, so that imports go one way. The files at the top of
 * `src` are entries, and may import any. A folder that is not listed may import none.
 */
const FOLDERS: Record<string, Record<string, readonly string[]>> = {
  core: {
    humanoid: ['math'],
    rig: ['math', 'humanoid'],
    face: ['math', 'util', 'humanoid'],
    codec: ['math', 'humanoid'],
    retarget: ['math', 'util', 'humanoid', 'rig', 'face', 'motion'],
    springs: ['math', 'util', 'humanoid', 'rig'],
    uploads: ['math', 'util', 'humanoid', 'rig', 'face', 'retarget', 'springs'],
    wardrobe: ['util', 'retarget', 'springs', 'uploads'],
    protocol: ['math', 'util', 'humanoid', 'codec', 'wardrobe', 'uploads'],
    motion: ['math', 'util', 'humanoid', 'rig', 'face', 'codec'],
  },
  'solver-worker': {
    playout: ['solve'],
    session: ['playout'],
    shared: ['session'],
    datagrams: ['session'],
    colyseus: ['session'],
    uploads: ['session'],
    voice: ['playout', 'session'],
    worker: ['solve', 'idle-face', 'playout', 'session', 'datagrams', 'colyseus', 'voice'],
  },
  'avatar-pipeline': {
    // '' is the top of `src`, which has what several folders share.
    input: ['', 'read'],
    model: ['', 'read'],
    atlas: ['model'],
    levels: ['', 'model', 'atlas'],
    write: ['read', 'input', 'model', 'atlas', 'levels'],
  },
  'room-server': {
    config: ['relay'],
    colyseus: ['config'],
    participants: ['relay', 'config', 'colyseus'],
    access: ['config', 'colyseus', 'participants'],
    bridge: ['relay', 'config', 'participants'],
    objects: ['relay', 'config', 'participants'],
    directing: ['config', 'participants'],
    room: ['relay', 'config', 'colyseus', 'participants', 'access', 'bridge', 'objects', 'directing'],
    cluster: ['config', 'colyseus'],
    datagrams: ['config'],
    store: ['config'],
    uploads: ['config', 'colyseus', 'access', 'store'],
    http: ['config', 'colyseus', 'access', 'store', 'uploads', 'room', 'cluster', 'datagrams'],
  },
  'web-client': {
    input: ['model'],
    wardrobe: ['model'],
    render: ['model', 'wardrobe'],
    avatar: ['worker', 'input', 'model', 'wardrobe', 'render'],
    audio: ['worker', 'input', 'avatar'],
    webcam: ['worker', 'input', 'room'],
    headless: ['worker', 'input', 'avatar', 'audio', 'objects', 'room'],
    parts: ['model', 'avatar', 'objects', 'room'],
    attach: ['input', 'model', 'render', 'avatar', 'audio'],
    objects: ['input', 'render', 'avatar'],
    room: ['worker', 'model', 'input', 'wardrobe', 'render', 'avatar', 'audio', 'objects', 'sharing'],
  },
};

/** The lobby shows what an app can do, so of kinroom it gets only what an app gets. */
const PUBLIC_ENTRIES = ['@kinroom/web-client', '@kinroom/web-client/webcam', '@kinroom/core/public'];

/** The studio edits rigs, which takes more than an app needs. A workspace gives it that by an unpublished entry. */
const STUDIO_ENTRY = /^@kinroom\/(core|web-client)\/studio$/;

/** An adapter is what an app could have written. Its types are checked against the public ones, too. */
const ADAPTER_PACKAGES = ['@kinroom/web-client', 'three', 'react', '@react-three/fiber'];

const IMPORT = /(?:^\s*(?:import|export)\b[^'";]*?\bfrom|^\s*import|\bimport\s*\()\s*['"]([^'"]+)['"]/gm;

/** How Colyseus and ws mark a private member, and the undocumented ones that have no mark. */
const PRIVATE_MEMBER = /\.(_+[a-z]\w*|enqueueRaw|ref)\b/g;
const USES_COLYSEUS = ['solver-worker', 'room-server'];

/** All that a file imports, types included. */
export const importsOf = (code: string): string[] => Array.from(code.matchAll(IMPORT), (match) => match[1]);

/** Of `packages/WORKSPACE/src/FOLDER/…`. The folder is empty for a file at the top. */
function locate(path: string): { workspace: string; folder: string } {
  const [, workspace, , ...rest] = path.split('/');
  return { workspace, folder: rest.length > 1 ? rest[0] : '' };
}

/** The imports of one file, given by its path from the root, that go against the architecture. */
export function forbiddenImports(path: string, code: string): string[] {
  const resolved = (target: string): string => join(dirname(path), target);
  if (!path.startsWith('packages/'))
    return importsOf(code).filter(
      (target) => path.startsWith('tools/') && resolved(target).startsWith('bench/'),
    );

  const { workspace, folder } = locate(path);
  const isTest = path.endsWith('.test.ts');
  const packages = [...(PACKAGES[workspace] ?? []), ...(FOLDER_PACKAGES[`${workspace}/${folder}`] ?? [])];
  return importsOf(code).filter((target) => {
    if (isTest && target.includes('/tests/support/')) return false;
    if (target.startsWith('.')) {
      if (relative(`packages/${workspace}`, resolved(target)).startsWith('..')) return true;
      if (isTest || !folder || !FOLDERS[workspace] || !resolved(target).includes('/src/')) return false;
      const to = locate(resolved(target)).folder;
      return to !== folder && !FOLDERS[workspace][folder]?.includes(to);
    }
    if (isTest && !target.startsWith('@kinroom/')) return false;
    if (folder === 'adapters') return !ADAPTER_PACKAGES.includes(target);
    if (STUDIO_ENTRY.test(target)) return !path.startsWith('packages/lobby/src/studio/');
    if (workspace === 'lobby' && PUBLIC_ENTRIES.includes(target)) return false;
    return !packages.some(
      (name) => target === name || target.startsWith(name.endsWith(':') ? name : `${name}/`),
    );
  });
}

/** The private members of Colyseus or ws that a file uses outside its workspace's `colyseus` folder. */
export function forbiddenMembers(path: string, code: string): string[] {
  const { workspace, folder } = locate(path);
  if (!USES_COLYSEUS.includes(workspace) || folder === 'colyseus' || path.endsWith('.test.ts')) return [];
  return Array.from(code.matchAll(PRIVATE_MEMBER), (match) => match[1]);
}

/** One circle of imports among these files, or undefined. The linter's own check passes over imports of types. */
export function findCycle(files: ReadonlyMap<string, string>): string[] | undefined {
  const finished = new Set<string>();
  const visit = (path: string, trail: string[]): string[] | undefined => {
    if (trail.includes(path)) return [...trail.slice(trail.indexOf(path)), path];
    if (finished.has(path) || !files.has(path)) return undefined;
    for (const target of importsOf(files.get(path)!)) {
      const cycle = target.startsWith('.') && visit(join(dirname(path), target), [...trail, path]);
      if (cycle) return cycle;
    }
    finished.add(path);
    return undefined;
  };
  for (const path of files.keys()) {
    const cycle = visit(path, []);
    if (cycle) return cycle;
  }
  return undefined;
}
