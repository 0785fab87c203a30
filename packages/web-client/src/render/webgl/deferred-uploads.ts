// From its first frame in multiview on, `super-three` puts off every upload of a texture until the end of a render, since
// one in mid-frame would lose the picture. 0.184 and 0.185 have lost the call that then makes them.
import { Camera, Mesh, REVISION, ShaderMaterial, WebGLRenderTarget, type WebGLRenderer } from 'three';

/** The part of the fork's `WebGLTextures` that does so. */
export interface DeferredUploads {
  setDeferTextureUploads(isOn: boolean): void;
  runDeferredUploads(): void;
}

interface UniformSetter {
  id: string;
  setValue(gl: unknown, value: unknown, textures: Partial<DeferredUploads>): void;
}

/** The renderer keeps it to itself, but hands it to each uniform that it sets. So this draws an empty mesh with one more. */
export function findDeferredUploads(renderer: WebGLRenderer): DeferredUploads {
  const material = new ShaderMaterial({ uniforms: { probe: { value: 0 } } });
  const mesh = Object.assign(new Mesh(undefined, material), { frustumCulled: false });
  const target = new WebGLRenderTarget(1, 1);
  const { xr } = renderer;
  const [wasEnabled, lastTarget] = [xr.enabled, renderer.getRenderTarget()];
  let found: Partial<DeferredUploads> | undefined;
  xr.enabled = false;
  renderer.setRenderTarget(target);
  renderer.render(mesh, new Camera());
  const { uniformsList } = renderer.properties.get(material) as { uniformsList?: UniformSetter[] };
  uniformsList?.push({ id: 'probe', setValue: (_gl, _value, textures) => (found = textures) });
  renderer.render(mesh, new Camera());
  xr.enabled = wasEnabled;
  renderer.setRenderTarget(lastTarget);
  for (const resource of [material, mesh.geometry, target]) resource.dispose();
  if (!found?.setDeferTextureUploads || !found.runDeferredUploads)
    throw new Error(
      `kinroom cannot reach the deferred uploads of three.js r${REVISION}: avatars will lag in multiview`,
    );
  return found as DeferredUploads;
}
