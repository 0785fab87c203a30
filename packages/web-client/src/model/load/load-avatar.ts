import { LoaderUtils, LoadingManager, type AnimationClip, type Object3D } from 'three';
import type { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { usesNodes, type Renderer } from '../renderer.ts';
import type { AvatarLimits } from './avatar-limits.ts';
import { adoptGltf } from './adopt-gltf.ts';
import { readGltfHeader } from './gltf-header.ts';
import { parseError, watchImages } from './load-faults.ts';
import { addStandInBones } from './vrm-stand-ins.ts';
import { loadVrmLibrary, type Vrm } from './vrm.ts';

/** A model's URL, bytes or file. A list of files is a .gltf with its buffers and images. */
export type AvatarSource = string | URL | ArrayBuffer | File | readonly File[];

/** The options of `loadAvatar`. */
export interface LoadAvatarOptions {
  /** Lets KTX2 textures stay compressed on the GPU. Without it they are expanded. A VRM's toon materials need it if it is a `WebGPURenderer`. */
  renderer?: Renderer;
  /** Gives a VRM its toon materials, expressions and spring bones, by loading @pixiv/three-vrm. @default false */
  vrm?: boolean;
  /**
   * Refuses a file that is over these: use it for a stranger's. The file must then be self-contained, and its
   * URL must not redirect.
   */
  limits?: AvatarLimits;
  /** Aborts the download. */
  signal?: AbortSignal;
}

/** What `loadAvatar` resolves to. */
export interface LoadedAvatar {
  /** The model. Add it to your scene. */
  scene: Object3D;
  /** The file's clips, if it has any. */
  animations: AnimationClip[];
  /** three-vrm's object, for a VRM that was loaded with the `vrm` option. */
  vrm?: Vrm;
  /** A line for each flaw that the file loaded in spite of, such as a missing texture. Absent if there is none. */
  warnings?: string[];
}

const loadChecks = () => import('./avatar-limits.ts');

/**
 * Loads a glTF, GLB, VRM or .vrma. Rejects with one line that gives the file's name, if it has one, and the cause.
 * @example
 * ```ts
 * import { loadAvatar } from 'kinroom/client';
 *
 * const knight = await loadAvatar('knight.vrm', { renderer, vrm: true });
 * scene.add(knight.scene);
 * ```
 */
export async function loadAvatar(
  source: AvatarSource,
  options: LoadAvatarOptions = {},
): Promise<LoadedAvatar> {
  const url = typeof source === 'string' || source instanceof URL ? String(source) : undefined;
  const files = Array.isArray(source) ? (source as File[]) : source instanceof File ? [source] : [];
  const main = files.find(({ name }) => /\.(gltf|glb|vrm)$/i.test(name)) ?? files.at(0);
  const label = url?.startsWith('data:') ? undefined : (url ?? main?.name);
  const cleanUps: (() => void)[] = [];
  try {
    const { limits } = options;
    const bytes = url === undefined ? ((await main?.arrayBuffer()) ?? source) : await download(url, options);
    if (!(bytes instanceof ArrayBuffer))
      throw new Error('give a URL, an ArrayBuffer, a File or a list of Files');
    const header = readGltfHeader(bytes);
    const { extensionsUsed = [], buffers = [] } = header;
    if (limits) (await loadChecks()).checkHeader(header, bytes.byteLength, limits);
    const manager = new LoadingManager();
    if (url === undefined) {
      const absent = buffers.find(({ uri }) => uri && !uri.startsWith('data:') && !sideFile(files, uri));
      if (absent) throw new Error(`it needs the file ${absent.uri}, which was not given with it`);
      manager.setURLModifier((uri) => {
        const file = sideFile(files, uri);
        if (!file) return uri;
        const objectUrl = URL.createObjectURL(file);
        cleanUps.push(() => URL.revokeObjectURL(objectUrl));
        return objectUrl;
      });
    }
    const { GLTFLoader } = await import('three/addons/loaders/GLTFLoader.js');
    const loader = new GLTFLoader(manager);
    const warnings = new Set<string>();
    loader.register((parser) => watchImages(parser, (uri) => !sideFile(files, uri), warnings));
    await addDecoders(loader, extensionsUsed, options, cleanUps);
    const base = url === undefined ? '' : LoaderUtils.extractUrlBase(url);
    if (limits) {
      const { checkImages } = await loadChecks();
      loader.register((parser) => ({ name: 'limits', beforeRoot: () => checkImages(parser, limits) }));
    }
    if (options.vrm && extensionsUsed.some((name) => name === 'VRM' || name === 'VRMC_vrm')) {
      const { renderer } = options;
      const [{ VRMLoaderPlugin, MToonMaterialLoaderPlugin, VRMRequiredHumanBoneName }, nodes] =
        await Promise.all([
          loadVrmLibrary(),
          renderer && usesNodes(renderer) ? import('./toon-node-material.ts') : undefined,
        ]);
      loader.register((parser) => {
        const absent = addStandInBones(parser.json, Object.values(VRMRequiredHumanBoneName));
        if (absent.length > 0) warnings.add(`its VRM data names no node for ${absent.join(', ')}`);
        const mtoonMaterialPlugin = new MToonMaterialLoaderPlugin(parser, {
          materialType: nodes?.ToonNodeMaterial,
        });
        return new VRMLoaderPlugin(parser, { autoUpdateHumanBones: false, mtoonMaterialPlugin });
      });
    }
    const gltf = await loader.parseAsync(bytes, base).catch((cause: unknown) => {
      throw parseError(cause);
    });
    // A .vrma's expressions and gaze may be on nodes that are in no scene.
    if (header.extensions?.VRMC_vrm_animation)
      for (const [index, node] of ((await gltf.parser.getDependencies('node')) as Object3D[]).entries()) {
        if (!node.parent) gltf.scene.add(node);
        gltf.parser.associations.set(node, { nodes: index });
      }
    const vrm = (gltf.userData.vrm as Vrm | null) ?? undefined;
    // three-vrm adds a normalized skeleton to pose through. It is not needed, as a body node poses the real one.
    vrm?.humanoid.normalizedHumanBonesRoot.removeFromParent();
    const { scene, animations } = adoptGltf(gltf);
    if (vrm) (await import('./adopt-vrm.ts')).adoptVrm(scene, vrm);
    return { scene, animations, ...(vrm && { vrm }), ...(warnings.size > 0 && { warnings: [...warnings] }) };
  } catch (cause) {
    const line = [label, cause instanceof Error ? cause.message : String(cause)].filter(Boolean).join(': ');
    throw new Error(line.replace(/\s*\n\s*/g, ' '), { cause });
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
  }
}

async function download(url: string, { limits, signal }: LoadAvatarOptions): Promise<ArrayBuffer> {
  const response = await fetch(url, { signal, redirect: limits ? 'error' : 'follow' });
  if (!response.ok) throw new DOMException(`the server answered ${response.status}`, 'NetworkError');
  return limits ? (await loadChecks()).downloadWithin(response, limits) : response.arrayBuffer();
}

/** The given file that a .gltf's URI names. Dropped files have no folders, so only the last part of a path counts. */
function sideFile(files: readonly File[], uri: string): File | undefined {
  const last = uri.split(/[/\\]/).at(-1)!;
  const spellings = ({ name }: File): string[] => [name, encodeURI(name), encodeURIComponent(name)];
  return (
    files.find((file) => spellings(file).includes(last)) ??
    // The file may have been made where letter case does not count.
    files.find((file) => spellings(file).some((name) => name.toLowerCase() === last.toLowerCase()))
  );
}

const loadDecoderFiles = async (): Promise<LoadingManager> =>
  (await import('./decoder-files.ts')).decoderFiles;

/** Each loader comes from the app's own copy of three, and only for a file that needs it. */
async function addDecoders(
  loader: GLTFLoader,
  extensions: readonly string[],
  { renderer }: LoadAvatarOptions,
  cleanUps: (() => void)[],
): Promise<void> {
  if (extensions.some((name) => name.endsWith('_meshopt_compression'))) {
    loader.setMeshoptDecoder((await import('three/addons/libs/meshopt_decoder.module.js')).MeshoptDecoder);
  }
  if (extensions.includes('KHR_draco_mesh_compression')) {
    const draco = new (await import('three/addons/loaders/DRACOLoader.js')).DRACOLoader(
      await loadDecoderFiles(),
    );
    loader.setDRACOLoader(draco);
    cleanUps.push(() => draco.dispose());
  }
  if (extensions.includes('KHR_texture_basisu')) {
    const ktx2 = new (await import('three/addons/loaders/KTX2Loader.js')).KTX2Loader(
      await loadDecoderFiles(),
    );
    if (renderer && usesNodes(renderer)) await renderer.init();
    const noCompression = { extensions: { has: () => false } } as unknown as Renderer;
    loader.setKTX2Loader(ktx2.detectSupport(renderer ?? noCompression));
    cleanUps.push(() => ktx2.dispose());
  }
}
