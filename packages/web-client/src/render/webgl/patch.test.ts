import { MeshStandardMaterial, REVISION, ShaderLib } from 'three';
import { expect, test } from 'vitest';
import { outfitMaterials } from './crowd.ts';
import { uploadMaterials } from './uploads.ts';

const outfit = outfitMaterials(new MeshStandardMaterial(), {}, undefined, true);
const upload = uploadMaterials('cutOut', {}, {}, {});

test.each([
  ['skinning_vertex', outfit.colour, 'standard'],
  ['skinnormal_vertex', outfit.depth, 'depth'],
  ['color_fragment', outfit.colour, 'standard'],
  ['tonemapping_fragment', outfit.colour, 'standard'],
  ['lights_fragment_begin', upload.colour, 'standard'],
  ['alphatest_fragment', upload.distance, 'distance'],
])('a three.js without %s is named, with the chunk, in an error', (chunk, material, kind) => {
  const compile = (edit) => () =>
    material.onBeforeCompile({
      uniforms: {},
      vertexShader: edit(ShaderLib[kind].vertexShader),
      fragmentShader: edit(ShaderLib[kind].fragmentShader),
    });
  expect(compile((text) => text)).not.toThrow();
  expect(compile((text) => text.replace(`<${chunk}>`, '<renamed>'))).toThrow(
    `kinroom cannot patch "${chunk}" in the shaders of three.js r${REVISION}`,
  );
});
