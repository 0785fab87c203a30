// Takes pictures of each effect with members in the crowd, and again as figures, which three.js skins by itself.
import * as post from 'postprocessing';
// three.js 0.188 has ambient occlusion only for its node renderer.
import { GTAOPass } from 'super-three/addons/postprocessing/GTAOPass.js';
import * as THREE from 'three';
import { BokehPass } from 'three/addons/postprocessing/BokehPass.js';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { OutlinePass } from 'three/addons/postprocessing/OutlinePass.js';
import { OutputPass } from 'three/addons/postprocessing/OutputPass.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
import { HEIGHT, WIDTH, keep, openStage } from './stage.js';

const renderer = new THREE.WebGLRenderer();
let stage;

/** Each draws a picture. It is given the meshes to outline. */
function createEffects({ scene, eye }) {
  const overriding = (material) => () => {
    scene.overrideMaterial = material;
    renderer.render(scene, eye);
    scene.overrideMaterial = null;
  };
  const composed = (pass) => {
    const composer = new EffectComposer(renderer);
    for (const each of [new RenderPass(scene, eye), pass, new OutputPass()]) composer.addPass(each);
    return (selected) => {
      pass.selectedObjects = selected;
      composer.render();
    };
  };
  const postComposed = (effect, ...passes) => {
    const composer = new post.EffectComposer(renderer);
    renderer.autoClear = true;
    for (const each of [new post.RenderPass(scene, eye), ...passes, new post.EffectPass(eye, effect)])
      composer.addPass(each);
    return (selected) => {
      effect.selection?.set(selected);
      renderer.autoClear = false;
      composer.render(0);
      renderer.autoClear = true;
    };
  };
  const normals = new post.NormalPass(scene, eye);
  const outline = postComposed(
    new post.OutlineEffect(scene, eye, { edgeStrength: 8, resolutionScale: 1, visibleEdgeColor: 0x00ff00 }),
  );
  const outlinePass = new OutlinePass(new THREE.Vector2(WIDTH, HEIGHT), scene, eye);
  outlinePass.visibleEdgeColor.set(0x00ff00);
  const occlusion = new GTAOPass(
    scene,
    eye,
    WIDTH,
    HEIGHT,
    undefined,
    { radius: 0.5, scale: 3, samples: 6 },
    { samples: 4 },
  );
  return {
    plain: () => renderer.render(scene, eye),
    normals: overriding(new THREE.MeshNormalMaterial()),
    depth: overriding(new THREE.MeshDepthMaterial()),
    BokehPass: composed(new BokehPass(scene, eye, { focus: 2.3, aperture: 0.02, maxblur: 0.03 })),
    GTAOPass: composed(occlusion),
    OutlinePass: composed(outlinePass),
    DepthOfField: postComposed(
      new post.DepthOfFieldEffect(eye, { focusDistance: 2.4, focusRange: 1.5, bokehScale: 3 }),
    ),
    SSAO: postComposed(
      new post.SSAOEffect(eye, normals.texture, {
        intensity: 8,
        radius: 0.1,
        luminanceInfluence: 0,
        worldDistanceThreshold: 9,
        worldDistanceFalloff: 1,
        worldProximityThreshold: 1.5,
        worldProximityFalloff: 0.7,
      }),
      normals,
    ),
    Outline: outline,
    'Outline by swapping'(selected) {
      post.OverrideMaterialManager.workaroundEnabled = true;
      outline(selected);
      post.OverrideMaterialManager.workaroundEnabled = false;
    },
  };
}

/** The pixels in which members are drawn by a material that uses none of three.js's chunks, and those that rays hit. */
function takeSilhouettes(name) {
  const { scene, floor, eye, room } = stage;
  const { background } = scene;
  const white = new THREE.ShaderMaterial({ fragmentShader: 'void main() { gl_FragColor = vec4(1.0); }' });
  const mask = (isSet) =>
    new Uint8ClampedArray(4 * WIDTH * HEIGHT).map((_, at) => (at % 4 === 3 || isSet[at >> 2] ? 255 : 0));
  floor.visible = false;
  scene.background = new THREE.Color(0);
  renderer.render(scene, eye);
  const drawn = keep(`${name} drawn`, renderer.domElement);
  const cells = Array.from({ length: WIDTH * HEIGHT }, (_, at) => [at % WIDTH, Math.floor(at / WIDTH)]);
  const isDrawn = ([x, y]) => [0, 1, 2].some((i) => drawn[4 * (x + WIDTH * (HEIGHT - 1 - y)) + i]);
  const isSampled = ([x, y]) => x % 2 === 0 && y % 2 === 0;
  keep(`${name} drawn`, mask(cells.map(isDrawn)));
  keep(`${name} sampled`, mask(cells.map((cell) => isSampled(cell) && isDrawn(cell))));
  scene.overrideMaterial = white;
  renderer.render(scene, eye);
  keep(`${name} overridden`, renderer.domElement);
  const [raycaster, at] = [new THREE.Raycaster(), new THREE.Vector2()];
  const isHit = ([x, y]) => {
    raycaster.setFromCamera(at.set((2 * x + 1) / WIDTH - 1, (2 * y + 1) / HEIGHT - 1), eye);
    return room.raycast(raycaster);
  };
  keep(`${name} hit`, mask(cells.map((cell) => isSampled(cell) && isHit(cell))));
  keep('black', mask([]));
  Object.assign(scene, { background, overrideMaterial: null });
  floor.visible = true;
}

Object.assign(window, {
  THREE,

  async takePasses(url) {
    stage = window.stage = await openStage(url, renderer);
    const { room, named, showLevel, frame } = stage;
    const effects = createEffects(stage);
    const take = (effect, name, selected) => {
      effects[effect](selected);
      keep(`${effect} ${name}`, renderer.domElement);
    };
    room.me.object.visible = false;
    await showLevel(2);
    const [front, back, upload] = ['front', 'back', 'upload'].map(named);
    // Asking for it loads the code.
    const { mesh } = front;
    await stage.until(() => mesh.material.visible && upload.mesh.material.visible);
    takeSilhouettes('far');
    take('OutlinePass', 'of a far upload', [upload.mesh]);
    await showLevel(0);
    takeSilhouettes('near');
    take('OutlinePass', 'of an upload', [upload.mesh]);
    take('OutlinePass', 'of nobody', []);
    for (const effect in effects) take(effect, 'crowd', [mesh]);

    for (const member of [front, back]) await room.showAsSkeleton(member);
    await frame();
    for (const effect in effects)
      take(effect, 'figures', [mesh, ...front.figure.getObjectsByProperty('isMesh', true)]);
    for (const effect of ['OutlinePass', 'Outline']) take(effect, 'of a figure', [mesh]);
    for (const member of [front, back]) await room.showAsSkeleton(member, false);
    await frame();
    return Object.keys(effects);
  },

  takePlain(name) {
    renderer.render(stage.scene, stage.eye);
    keep(name, renderer.domElement);
  },
});
