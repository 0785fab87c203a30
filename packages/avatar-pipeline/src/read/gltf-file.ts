import { readFile, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import {
  GLB_BUFFER,
  Logger,
  NodeIO,
  type Document,
  type GLTF,
  type JSONDocument,
} from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { matchesMoreThan } from '@kinroom/core';

const MEGABYTE = 2 ** 20;
const GIGABYTE = 2 ** 30;
const MAX_GIGABYTES = 2;
/** Far more than any avatar or clip has. Each may be two bytes in the file, and is dozens in memory. */
const MAX_JSON_VALUES = 10_000_000;
const GLB_HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;
const JSON_CHUNK = 0x4e4f534a;
const BINARY_CHUNK = 0x004e4942;

class TooLarge extends Error {}

/**
 * Reads a binary or JSON glTF file, whatever it is called. `json` keeps the extensions that `document` drops.
 * `contents` are the file's, if they have been read already. `maxMegabytes` is for it and the files that it names.
 */
export async function readGltf(
  path: string,
  contents?: Buffer<ArrayBuffer>,
  maxMegabytes = Infinity,
): Promise<{ document: Document; json: GLTF.IGLTF }> {
  let megabytes = 0;
  const count = (size: number): void => {
    megabytes += size / MEGABYTE;
    if (megabytes > maxMegabytes)
      throw new TooLarge(
        `the file is too large: it has ${Math.ceil(megabytes)} MB of data, and the limit is ${maxMegabytes} MB`,
      );
  };
  const bytes = contents ?? (await readBytes(path, count));
  if (bytes.length === 0) throw new Error('the file is empty');
  if (/^(Kaydara FBX|; FBX)/.test(bytes.toString('latin1', 0, 16)) || /\.fbx$/i.test(path)) {
    throw new Error('FBX files cannot be read; export the avatar as glTF or VRM');
  }
  return parseGltf(bytes, async (uri) => {
    if (/^([a-z][a-z\d+.-]+:|\/\/)/i.test(uri)) throw new Error('it is a URL, which is not fetched');
    return new Uint8Array(await readBytes(resolve(dirname(path), decodeURIComponent(uri)), count));
  });
}

/** Gives the bytes of a buffer or an image that is outside the file, or throws the reason why not. */
type LoadUri = (uri: string) => Promise<Uint8Array<ArrayBuffer>>;

/** `check` sees the JSON before anything is loaded or decoded. */
export async function parseGltf(
  bytes: Buffer<ArrayBuffer>,
  loadUri: LoadUri,
  check?: (json: GLTF.IGLTF) => void,
): Promise<{ document: Document; json: GLTF.IGLTF }> {
  const file =
    bytes.toString('latin1', 0, 4) === 'glTF' ? splitGlb(bytes) : { json: parseJson(bytes), resources: {} };
  renameMeshopt(file.json);
  check?.(file.json);
  await loadResources(file, loadUri);
  checkBufferViews(file);

  // Extensions that are not understood cannot change the skeleton.
  file.json.extensionsRequired &&= file.json.extensionsRequired.filter((name) =>
    ALL_EXTENSIONS.some((extension) => extension.EXTENSION_NAME === name),
  );
  const io = new NodeIO()
    .setLogger(new Logger(Logger.Verbosity.SILENT))
    .registerExtensions(ALL_EXTENSIONS)
    .registerDependencies(await loadDecoders(file.json.extensionsUsed ?? []));
  try {
    return { document: await io.readJSON(file), json: file.json };
  } catch (cause) {
    throw new Error(`the glTF data is damaged (${(cause as Error).message})`, { cause });
  }
}

async function readBytes(path: string, checkSize: (bytes: number) => void): Promise<Buffer<ArrayBuffer>> {
  const info = await stat(path).catch((cause: NodeJS.ErrnoException) => {
    throw cause.code === 'ENOENT' ? new Error('no such file', { cause }) : cause;
  });
  if (!info.isFile()) throw new Error('not a file');
  checkSize(info.size);
  if (info.size >= GIGABYTE * MAX_GIGABYTES)
    throw new Error(`the file is too large: the limit is ${MAX_GIGABYTES} GB`);
  return readFile(path);
}

function splitGlb(bytes: Buffer<ArrayBuffer>): JSONDocument {
  const expectLength = (length: number): void => {
    if (length > bytes.length) throw new Error(`the file is truncated: it ends after ${bytes.length} bytes`);
  };
  const chunkAt = (at: number): Buffer<ArrayBuffer> => {
    expectLength(at + CHUNK_HEADER_BYTES);
    const end = at + CHUNK_HEADER_BYTES + bytes.readUInt32LE(at);
    expectLength(end);
    return bytes.subarray(at + CHUNK_HEADER_BYTES, end);
  };
  expectLength(GLB_HEADER_BYTES);
  const version = bytes.readUInt32LE(4);
  if (version !== 2) throw new Error(`only glTF 2.0 can be read, not version ${version}`);
  expectLength(bytes.readUInt32LE(8));

  const text = chunkAt(GLB_HEADER_BYTES);
  const next = GLB_HEADER_BYTES + CHUNK_HEADER_BYTES + text.length;
  const hasBinary =
    next + CHUNK_HEADER_BYTES <= bytes.length && bytes.readUInt32LE(next + 4) === BINARY_CHUNK;
  // Copied, because typed arrays need the alignment that a badly padded JSON chunk would spoil.
  return {
    json: parseJson(text),
    resources: hasBinary ? { [GLB_BUFFER]: new Uint8Array(chunkAt(next)) } : {},
  };
}

export function joinGlb(json: GLTF.IGLTF, binary: Uint8Array): Uint8Array {
  const words = (...values: number[]): Uint8Array => new Uint8Array(Uint32Array.from(values).buffer);
  const chunk = (type: number, data: Uint8Array, filler: number): Buffer => {
    const padding = Buffer.alloc(-data.length & 3, filler);
    return Buffer.concat([words(data.length + padding.length, type), data, padding]);
  };
  const chunks = [chunk(JSON_CHUNK, Buffer.from(JSON.stringify(json)), 0x20), chunk(BINARY_CHUNK, binary, 0)];
  const length = GLB_HEADER_BYTES + chunks[0].length + chunks[1].length;
  return Buffer.concat([Buffer.from('glTF'), words(2, length), ...chunks]);
}

function parseJson(bytes: Uint8Array): GLTF.IGLTF {
  const text = new TextDecoder().decode(bytes);
  if (text[text.search(/[^\s\0]/)] !== '{') throw new Error('not a glTF or VRM file');
  if (matchesMoreThan(text, /[,[{\0]/g, MAX_JSON_VALUES))
    throw new Error('the file is too large: its JSON has over 10 million values');
  let json: Partial<GLTF.IGLTF>;
  try {
    json = JSON.parse(text.replaceAll('\0', '')) as Partial<GLTF.IGLTF>;
  } catch (cause) {
    throw new Error('its JSON is truncated or damaged', { cause });
  }
  const version = json.asset?.version;
  if (version === undefined) throw new Error('not a glTF or VRM file');
  if (parseInt(version) !== 2) throw new Error(`only glTF 2.0 can be read, not version ${version}`);
  return { ...json, asset: { ...json.asset, version: '2.0' } };
}

async function loadResources({ json, resources }: JSONDocument, loadUri: LoadUri): Promise<void> {
  const load = async (uri: string): Promise<Uint8Array<ArrayBuffer>> => {
    if (uri.startsWith('data:'))
      return new Uint8Array(Buffer.from(uri.slice(uri.indexOf(',') + 1), 'base64'));
    try {
      return await loadUri(uri);
    } catch (cause) {
      if (cause instanceof TooLarge) throw cause;
      throw new Error(`its buffer ${uri} is missing: ${(cause as Error).message}`, { cause });
    }
  };
  for (const [index, buffer] of (json.buffers ?? []).entries()) {
    if (!buffer.uri) continue;
    const data = await load(buffer.uri);
    if (buffer.uri.startsWith('data:')) buffer.uri = `buffer${index}.bin`;
    resources[buffer.uri] = data;
  }
  for (const { uri } of json.images ?? []) {
    // An avatar moves as well without its textures.
    if (uri && !uri.startsWith('data:'))
      resources[uri] = await load(uri).catch((error: unknown) => {
        if (error instanceof TooLarge) throw error;
        return new Uint8Array();
      });
  }
}

/**
 * glTF-Transform knows meshopt compression only by its EXT name. The KHR form has the same fields. It adds a
 * bitstream version and a colour filter, which are the decoder's business, and the decoder knows both.
 */
function renameMeshopt(json: GLTF.IGLTF): void {
  const [khr, ext] = ['KHR_meshopt_compression', 'EXT_meshopt_compression'];
  for (const { extensions } of [...(json.buffers ?? []), ...(json.bufferViews ?? [])]) {
    if (!extensions?.[khr]) continue;
    extensions[ext] = extensions[khr];
    delete extensions[khr];
  }
  for (const list of ['extensionsUsed', 'extensionsRequired'] as const)
    json[list] &&= [...new Set(json[list].map((name) => (name === khr ? ext : name)))];
}

/** glTF-Transform reads past the end of a short buffer without a word. */
function checkBufferViews({ json, resources }: JSONDocument): void {
  for (const view of json.bufferViews ?? []) {
    const stored = (view.extensions?.EXT_meshopt_compression ?? view) as GLTF.IBufferView;
    const uri = json.buffers?.[stored.buffer]?.uri;
    const length = (resources[uri ?? GLB_BUFFER] as Uint8Array | undefined)?.length ?? 0;
    if ((stored.byteOffset ?? 0) + stored.byteLength > length) {
      throw new Error(
        `its ${uri ? `buffer ${uri}` : 'binary data'} is truncated: it ends after ${length} bytes`,
      );
    }
  }
}

async function loadDecoders(extensions: string[]): Promise<Record<string, unknown>> {
  const decoders: Record<string, unknown> = {};
  if (extensions.includes('KHR_draco_mesh_compression')) {
    const { default: draco } = await import('draco3dgltf');
    decoders['draco3d.decoder'] = await draco.createDecoderModule();
  }
  if (extensions.includes('EXT_meshopt_compression')) {
    const { MeshoptDecoder } = await import('meshoptimizer');
    await MeshoptDecoder.ready;
    decoders['meshopt.decoder'] = MeshoptDecoder;
  }
  return decoders;
}
