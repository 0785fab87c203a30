import { describeRig, type LoadedAvatar } from '@kinroom/web-client';
import { LoadingManager, Texture, type Material, type Mesh, type MeshPhongMaterial } from 'three';

const NO_IMAGE = 'data:,';
const UNTEXTURED = 0xc4c0b8;

export async function openFbx(file: File, sideFiles: readonly File[]): Promise<LoadedAvatar> {
  const [{ FBXLoader }, { TGALoader }, bytes] = await Promise.all([
    import('three/addons/loaders/FBXLoader.js'),
    import('three/addons/loaders/TGALoader.js'),
    file.arrayBuffer(),
  ]);
  const urls = new Map(sideFiles.map((side) => [side.name, URL.createObjectURL(side)]));
  // An FBX names textures by paths on its author's disk. None is fetched.
  const manager = new LoadingManager().setURLModifier((url) =>
    /^(blob|data):/.test(url) ? url : (urls.get(url.split(/[/\\]/).at(-1)!) ?? NO_IMAGE),
  );
  if (sideFiles.some(({ name }) => /\.tga$/i.test(name)))
    manager.addHandler(/\.tga$/i, new TGALoader(manager));
  try {
    const textures = new Promise<void>((resolve) => (manager.onLoad = resolve));
    manager.itemStart(file.name);
    const scene = new FBXLoader(manager).parse(bytes, '');
    manager.itemEnd(file.name);
    await textures;
    scene.traverse((object) => [(object as Partial<Mesh>).material ?? []].flat().forEach(makeVisible));
    // Fixes the rest pose before any clip plays.
    describeRig(scene);
    return { scene, animations: scene.animations };
  } finally {
    for (const url of urls.values()) URL.revokeObjectURL(url);
  }
}

/** A missing texture would draw black, as would the colour that FBX ignores under a texture. */
function makeVisible(material: Material): void {
  const { map, color } = material as MeshPhongMaterial;
  const isLoaded = ({ image }: Texture): boolean => Number((image as { width?: number } | null)?.width) > 1;
  if (map) color.set(isLoaded(map) ? 0xffffff : UNTEXTURED);
  for (const [slot, value] of Object.entries(material)) {
    if (value instanceof Texture && !isLoaded(value)) Object.assign(material, { [slot]: null });
  }
}
