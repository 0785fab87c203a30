// Draws avatars in a pass that replaces materials, as for depth, normals or an outline's mask. It loads with the first.
import type { Camera, Material, Mesh, Object3D, Scene, WebGLRenderer } from 'three';
import type { Passes } from '../backend.ts';
import { CrowdMesh } from '../crowd/crowd-mesh.ts';
import { posedCopyOf, skippedRows } from './pass-material.ts';

/** Passes choose what they draw in one of these two ways. */
const isLeftOut = ({ visible, layers }: Object3D, camera: Camera): boolean =>
  !visible || !layers.test(camera.layers);

function flipRow(row: number): void {
  skippedRows[row >> 5] ^= 1 << (row & 31);
}

/** As three.js does for each object in its list. */
function draw(mesh: Mesh, renderer: WebGLRenderer, scene: Scene, camera: Camera, material: Material): void {
  mesh.modelViewMatrix.multiplyMatrices(camera.matrixWorldInverse, mesh.matrixWorld);
  mesh.normalMatrix.getNormalMatrix(mesh.modelViewMatrix);
  material.onBeforeRender(renderer, scene, camera, mesh.geometry, mesh, null as never);
  renderer.renderBufferDirect(camera, scene, mesh.geometry, material, mesh, null as never);
}

function drawPosed(
  mesh: CrowdMesh,
  renderer: WebGLRenderer,
  scene: Scene,
  camera: Camera,
  material: Material,
): void {
  // Its shader declares all for itself, in any version of GLSL.
  if (!('isRawShaderMaterial' in material)) draw(mesh, renderer, scene, camera, posedCopyOf(material, mesh));
}

export const drawInPass: Passes['drawInPass'] = (object, renderer, scene, camera, material) => {
  const mesh = object as CrowdMesh;
  skippedRows.fill(0);
  for (let i = 0; i < mesh.avatarCount; i++) {
    const { standIn, row } = mesh.avatars[i];
    if (standIn && isLeftOut(standIn, camera)) flipRow(row);
  }
  drawPosed(mesh, renderer, scene, camera, material);
};

function hasOverride(object: Object3D | null): boolean {
  return object !== null && (Boolean((object as Scene).overrideMaterial) || hasOverride(object.parent));
}

export const standFor: Passes['standFor'] = (member, crowd) => {
  const { object } = member;
  const standIn = object.standIn!;
  const own = standIn.material;
  /** What their figure showed when it was last drawn in colour. A pass hides those that it has not selected. */
  const figureMeshes: Mesh[] = [];
  let figureMeshCount = 0;
  const note = (each: Object3D): void => {
    if ('isMesh' in each && each.layers.isEnabled(0)) figureMeshes[figureMeshCount++] = each as Mesh;
  };
  own.visible = true;
  standIn.frustumCulled = false;
  object.addEventListener('removed', () => [own, standIn.geometry].forEach((resource) => resource.dispose()));

  // This is the one call that an object gets in each pass even if it is left out.
  const updateMatrixWorld = standIn.updateMatrixWorld.bind(standIn);
  standIn.updateMatrixWorld = (force) => {
    updateMatrixWorld(force);
    const { figure } = member;
    const isInPass = standIn.material !== own || hasOverride(standIn);
    if (figure)
      figure.visible = object.isShown && (!isInPass || (standIn.visible && standIn.layers.isEnabled(0)));
    if (isInPass) return;
    figureMeshCount = 0;
    figure?.traverseVisible(note);
    figureMeshes.length = figureMeshCount;
  };

  // It draws whatever of them the pass would otherwise leave out.
  standIn.onBeforeRender = (renderer, scene, camera, _geometry, material) => {
    if (material === own || !object.isShown) return;
    for (let i = 0; member.figure && i < figureMeshes.length; i++)
      if (isLeftOut(figureMeshes[i], camera)) draw(figureMeshes[i], renderer, scene, camera, material);
    skippedRows.fill(~0);
    flipRow(object.row);
    for (let i = 0; i < crowd.children.length; i++) {
      const mesh = crowd.children[i];
      if (!(mesh instanceof CrowdMesh) || !isLeftOut(mesh, camera)) continue;
      const count = mesh.avatars.indexOf(object) + 1;
      if (count === 0 || count > mesh.avatarCount) continue;
      mesh.limit(mesh.host.beginDraw(camera, mesh.avatars, count));
      drawPosed(mesh as CrowdMesh, renderer, scene, camera, material);
    }
  };
};
