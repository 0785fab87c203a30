import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { compressLevel, optimizeAvatar, readUpload } from '@kinroom/avatar-pipeline';
import {
  ALL_FACE_CHANNELS,
  BODY_BONE_COUNT,
  BONE_NAMES,
  FirstPersonMark,
  Retargeter,
  bindRig,
  bindUpload,
  planFace,
  vec3,
} from '@kinroom/core';
import { VRMLoaderPlugin } from '@pixiv/three-vrm';
import { validateBytes } from 'gltf-validator';
import { BoxGeometry, Float32BufferAttribute, PlaneGeometry, SphereGeometry, Vector3 } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { beforeAll, describe, expect, test } from 'vitest';
import { bodyOf } from '../../packages/avatar-pipeline/src/model/body.ts';
import { buildModel } from '../../packages/avatar-pipeline/src/model/model.ts';
import { createHeavyAvatar } from '../../tools/heavy-avatar/heavy-avatar.ts';
import { blockAvatar, jsonOf, pngOf, readLevel } from '../support/block-avatar.ts';
import { dataPath, describeWithData } from '../support/data.ts';
import { ARMS, FIGURES, LEGS, TRUNK, figure } from '../support/figures.ts';
import { SHEET_POSES } from '../support/sheet-poses.ts';

const SLOW = 120_000;
const [RED, GREEN, BLUE, WHITE] = [
  [255, 0, 0, 255],
  [0, 255, 0, 255],
  [0, 0, 255, 255],
  [255, 255, 255, 255],
];
const near = (values, within) =>
  values.map((value) => expect.toSatisfy((got) => Math.abs(got - value) <= within, `about ${value}`));
const fileOf = ({ manifest, files }, level) => files.get(manifest.levels.at(level).file);
const notesOf = ({ manifest }) => manifest.report.notes.map(({ text }) => text).join('\n');
const errorsIn = async (glb) =>
  (await validateBytes(new Uint8Array(glb))).issues.messages.filter(({ severity }) => severity === 0);

describe('an avatar like a VRoid export', () => {
  let made;
  beforeAll(async () => {
    made = await optimizeAvatar(await createHeavyAvatar({ textureSize: 128 }));
  }, SLOW);

  test(
    'has four valid levels that keep to their budgets, and are what the manifest says',
    async () => {
      const { levels, skeleton } = made.manifest;
      const [coarsest, far, middle, finest] = levels;
      expect(coarsest).toMatchObject({ materials: 1, morphTargets: 0, atlasSize: 0 });
      expect(coarsest.bytes).toBeLessThan(40_000);
      expect(far).toMatchObject({ materials: 1, morphTargets: 0, atlasSize: 256, nodes: coarsest.nodes });
      expect(middle).toMatchObject({ materials: 1, atlasSize: 512 });
      expect(finest).toMatchObject({ materials: 2, nodes: skeleton.nodes.length });
      expect(finest.gpuBytes).toBeLessThanOrEqual(8e6);
      for (const [at, level] of levels.entries()) {
        const glb = fileOf(made, at);
        const { primitives } = await readLevel(glb);
        expect(await errorsIn(glb)).toEqual([]);
        expect(level.file).toBe(`${createHash('sha256').update(glb).digest('hex').slice(0, 32)}.glb`);
        expect(level.triangles).toBeLessThanOrEqual([800, 2000, 6000, 20_000][at]);
        expect(primitives.reduce((sum, { indices }) => sum + indices.length / 3, 0)).toBe(level.triangles);
        for (const { JOINTS_0, morphs } of primitives) {
          expect(JOINTS_0.flat().every((joint) => joint < level.nodes)).toBe(true);
          const moves = JOINTS_0.map((_, vertex) =>
            Object.values(morphs).some((shifts) => shifts[vertex].some(Boolean)),
          );
          expect(moves.lastIndexOf(true)).toBeLessThan(1.1 * moves.filter(Boolean).length);
        }
      }
      expect(jsonOf(fileOf(made, 1)).images).toHaveLength(1);
    },
    SLOW,
  );

  test('has the body first, the springs last and parents before children', () => {
    const {
      skeleton: { nodes, humanoid },
      springs,
      levels,
    } = made.manifest;
    const swinging = springs.chains.flatMap(({ joints }) => joints.map(({ node }) => node));
    expect(nodes.every(({ parent }, node) => parent < node)).toBe(true);
    expect(Math.max(...BONE_NAMES.slice(0, BODY_BONE_COUNT).map((bone) => humanoid[bone] ?? 0))).toBeLessThan(
      levels[0].nodes,
    );
    expect(Math.min(...swinging)).toBeGreaterThan(Math.max(...Object.values(humanoid)));
    expect(swinging).toHaveLength(150);
  });

  test('opens in three-vrm with its springs, constraints, expressions, toon shading and licence', async () => {
    const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register((parser) => {
      parser.assignTexture = () => Promise.resolve(null);
      return new VRMLoaderPlugin(parser);
    });
    const { vrm } = (await loader.parseAsync(new Uint8Array(fileOf(made, -1)).buffer, '')).userData;
    const { springs, licence } = made.manifest;
    expect(vrm.springBoneManager.joints.size).toBe(150);
    expect(vrm.nodeConstraintManager.constraints.size).toBe(springs.constraints.length);
    expect(Object.keys(vrm.expressionManager.expressionMap)).toEqual(
      expect.arrayContaining(['aa', 'ee', 'blink', 'happy']),
    );
    expect(vrm.materials.map(({ isMToonMaterial, transparent }) => [isMToonMaterial, transparent])).toEqual([
      [true, false],
      [true, true],
    ]);
    expect(vrm.meta).toMatchObject({ name: licence.title, authors: licence.authors });
    expect(notesOf(made)).toMatch(/Outlines are not drawn[^]*150 spring bones/);
  });
});

describe('materials', () => {
  /** The middle of the nth of a row of cards 20 cm wide, in front of the head. */
  const card = (nth, geometry = new PlaneGeometry(20, 20)) => ({
    on: 'Head',
    geometry: geometry.translate(25 * nth - 100, 0, 30),
  });
  const on = (level, nth, x = 0, y = 0) => level.at((25 * nth - 100 + x) / 100, 1.6 + y / 100, 0.3);
  let [bytes, made, finest] = [];
  beforeAll(async () => {
    const png = await pngOf(16, (x, y) => [RED, GREEN, BLUE, WHITE][(x >> 3) + 2 * (y >> 3)]);
    const tinted = new PlaneGeometry(20, 20);
    tinted.setAttribute('color', new Float32BufferAttribute([1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1], 3));
    const stencil = await pngOf(64, (x) => [255, 0, 0, x < 32 ? 0 : 255]);
    const queued = (renderQueueOffsetNumber) => ({ VRMC_materials_mtoon: { renderQueueOffsetNumber } });
    bytes = await blockAvatar({
      pieces: [
        { ...card(0), png },
        { ...card(1), png, material: { transform: { scale: [2, 1], offset: [3.5, 0] } } },
        card(2, tinted),
        { ...card(3), png, material: { alphaMode: 'BLEND' } },
        { ...card(4), png: stencil, material: { alphaMode: 'BLEND' } },
        { ...card(5), material: { alphaMode: 'BLEND', colour: [0, 1, 0, 0.4], extensions: queued(0) } },
        { ...card(6), material: { alphaMode: 'BLEND', colour: [0, 0, 1, 0.6], extensions: queued(-1) } },
        { ...card(7), material: { colour: [0, 0, 0, 1], emissiveFactor: [0, 1, 0] } },
        {
          ...card(8),
          material: { colour: [1, 0, 0, 1], extensions: { KHR_materials_unlit: {} } },
          isRigid: true,
        },
      ],
    });
    made = await optimizeAvatar(bytes);
    finest = await readLevel(fileOf(made, -1));
  }, SLOW);

  test.each([1, 2, 3])('level %i has the colours of textures, tiling, factors and vertices', async (at) => {
    const level = await readLevel(fileOf(made, at));
    const colours = (nth, xs) => Promise.all(xs.map((x) => on(level, nth, x, -5).read()));
    expect(await colours(0, [-5, 5])).toEqual([RED, GREEN].map((colour) => near(colour, 24)));
    expect(await colours(1, [-7.5, -2.5, 2.5, 7.5])).toEqual(
      [GREEN, RED, GREEN, RED].map((colour) => near(colour, 40)),
    );
    expect(await colours(2, [0])).toEqual([near([89, 0, 89, 255], 12)]);
    expect(await level.at(0, 0.98, 0.02).read()).toEqual(near([124, 124, 124, 255], 6));
  });

  test('only what is really half clear is blended, in the order of its render queue', async () => {
    expect([3, 4, 5, 6].map((nth) => on(finest, nth).primitive.material.getAlphaMode())).toEqual([
      'MASK',
      'MASK',
      'BLEND',
      'BLEND',
    ]);
    expect([(await on(finest, 4, -5).read())[3], (await on(finest, 4, 5).read())[3]]).toEqual([0, 255]);
    expect(await on(finest, 5).read()).toEqual(near([0, 255, 0, 102], 12));
    expect(on(finest, 6).corner).toBeLessThan(on(finest, 5).corner);
  });

  test('emission and unlit colours glow up close, and are in the colour at a distance', async () => {
    const far = await readLevel(fileOf(made, 1));
    expect(await on(finest, 7).read('emission')).toEqual(near(GREEN, 24));
    expect(await on(finest, 8).read('emission')).toEqual(near(RED, 24));
    expect(await on(far, 7).read()).toEqual(near(GREEN, 24));
  });

  test(
    'the same bytes give the same files',
    async () => {
      expect((await optimizeAvatar(bytes)).manifest).toEqual(made.manifest);
    },
    SLOW,
  );
});

test('bones with no names, or one name, get names of their own', async () => {
  const edit = ({ nodes }) => nodes.forEach((node, index) => (node.name = index % 2 ? undefined : 'joint'));
  const { nodes } = (await optimizeAvatar(await blockAvatar({ edit }))).manifest.skeleton;
  expect(new Set(nodes.map(({ name }) => name).filter(Boolean)).size).toBe(nodes.length);
});

test(
  'the compressed level is the same mesh with KTX2 textures, in less memory',
  async () => {
    const bytes = await blockAvatar();
    const [made, { compressed, file }] = [await optimizeAvatar(bytes), await compressLevel(bytes)];
    const [plain, json] = [jsonOf(fileOf(made, -1)), jsonOf(file)];
    expect(json.images.map(({ mimeType }) => mimeType)).toEqual(['image/ktx2']);
    expect(json.accessors).toEqual(plain.accessors);
    expect(compressed.gpuBytes).toBeLessThan(0.5 * made.manifest.levels[3].gpuBytes);
  },
  SLOW,
);

test(
  'separate cubes by the thousand come within every budget, and keep their shape',
  async () => {
    const cubes = Array.from({ length: 2197 }, (_, at) =>
      new BoxGeometry(2.9, 2.9, 2.9).translate(
        ...[at % 13, Math.floor(at / 13) % 13, Math.floor(at / 169)].map((cell) => 3 * cell - 18),
      ),
    );
    const made = await optimizeAvatar(
      await blockAvatar({ pieces: [{ on: 'Spine', geometry: mergeGeometries(cubes) }] }),
    );
    for (const [at, most] of [800, 2000, 6000, 20_000].entries()) {
      const level = await readLevel(fileOf(made, at));
      expect(made.manifest.levels[at].triangles).toBeLessThanOrEqual(most);
      for (const [x, y] of [
        [0, 0],
        [0.1, 0.1],
        [-0.1, 0.05],
        [0.07, -0.1],
      ])
        expect(level.at(x, 1.08 + y, 0.195).distance, `level ${at}`).toBeLessThan(0.06);
    }
  },
  SLOW,
);

test(
  'a face keeps more triangles than a belly of the same size',
  async () => {
    const ball = () => new SphereGeometry(11, 64, 48);
    const made = await optimizeAvatar(
      await blockAvatar({
        pieces: [
          { on: 'Head', geometry: ball().translate(0, 8, 0) },
          { on: 'Spine', geometry: ball() },
        ],
      }),
    );
    const [{ points }] = (await readLevel(fileOf(made, 1))).primitives;
    const [face, belly] = [1.68, 1.08].map(
      (y) => points.filter((point) => point.z > 0.04 && point.distanceTo(new Vector3(0, y, 0)) < 0.12).length,
    );
    expect(face).toBeGreaterThan(1.4 * belly);
  },
  SLOW,
);

test(
  "shapes of any name, a VRM's expressions and first-person marks end up on the one mesh",
  async () => {
    const piece = (x, morphs) => ({
      on: 'Head',
      geometry: new PlaneGeometry(4, 4).translate(x, 0, 10),
      morphs,
    });
    const bytes = await blockAvatar({
      pieces: [
        piece(-10, { 'vrc.v_aa': [0, -1, 0], Blink_L: [0, 0, 1], spare: [1, 0, 0] }),
        piece(10, { one: [0, 2, 0], two: [2, 0, 0] }),
        piece(20),
      ],
      edit(json) {
        const [, second, third] = [0, 1, 2].map((mesh) => json.nodes.findIndex((node) => node.mesh === mesh));
        const morphTargetBinds = [
          { node: second, index: 0, weight: 1 },
          { node: second, index: 1, weight: 0.5 },
        ];
        const firstPerson = { meshAnnotations: [{ node: third, type: 'thirdPersonOnly' }] };
        json.extensions = {
          VRMC_vrm: { expressions: { preset: { ou: { morphTargetBinds } } }, firstPerson },
        };
      },
    });
    const made = await optimizeAvatar(bytes);
    const level = await readLevel(fileOf(made, -1));
    const [{ morphs, _FIRST_PERSON: marks }] = level.primitives;
    const [links] = planFace({ meshes: [Object.keys(morphs)] }).meshes;
    const vertexAt = (x) => level.at(x, 1.6, 0.1).vertices[0];
    const shift = (name, x) =>
      [0, 1, 2].map((i) =>
        links
          .filter(({ channel }) => ALL_FACE_CHANNELS[channel] === name)
          .reduce(
            (sum, { shape, gain }) => sum + 100 * gain * Object.values(morphs)[shape][vertexAt(x)][i],
            0,
          ),
      );
    expect(shift('aa', -0.1)).toEqual(near([0, -1, 0], 0.02));
    expect(shift('jawOpen', -0.1)).toEqual(near([0, -1, 0], 0.02));
    expect(shift('eyeBlinkLeft', -0.1)).toEqual(near([0, 0, 1], 0.02));
    expect(shift('eyeBlinkRight', -0.1)).toEqual(near([0, 0, 0], 0.02));
    expect(shift('ou', 0.1)).toEqual(near([1, 2, 0], 0.02));
    expect([0.1, 0.2].map((x) => marks[vertexAt(x)][0])).toEqual([
      FirstPersonMark.auto,
      FirstPersonMark.thirdPersonOnly,
    ]);
    expect(notesOf(made)).toContain('left out: spare.');
  },
  SLOW,
);

test(
  'meshes with no UVs or normals, huge UVs, no area, a mirrored node or a second skin give valid levels',
  async () => {
    const png = await pngOf(4, () => GREEN);
    const card = (x) => new PlaneGeometry(10, 10).translate(x, 0, 30);
    const tiled = (x, scale, shift) => {
      const geometry = card(x);
      geometry.attributes.uv.array.forEach((value, at, uvs) => (uvs[at] = scale * value + shift));
      return geometry;
    };
    const geometries = [
      card(15),
      card(30),
      card(45).deleteAttribute('uv').deleteAttribute('normal').toNonIndexed(),
      tiled(60, 1e6, 0),
      tiled(75, 1, -1e7),
      tiled(-30, 0, 0.5),
      tiled(-45, 1e30, 0),
      tiled(-60, NaN, 0),
      card(0).scale(0, 0, 0),
      card(0).setIndex([0, 1]),
    ];
    const bytes = await blockAvatar({
      pieces: geometries.map((geometry, at) => ({ on: 'Head', geometry, png, isRigid: at === 0 })),
      edit({ nodes, skins }) {
        nodes.find(({ mesh }) => mesh === 0).scale = [-1, 1, 1];
        nodes.find(({ mesh }) => mesh === 1).skin = skins.push({ ...skins[0] }) - 1;
      },
    });
    const made = await optimizeAvatar(bytes);
    for (const at of made.manifest.levels.keys()) expect(await errorsIn(fileOf(made, at))).toEqual([]);
    const level = await readLevel(fileOf(made, -1));
    for (const x of [-15, 30, 45, 60, 75, -30, -45, -60]) {
      const { distance, primitive, vertices, read } = level.at(x / 100 + 0.01, 1.6, 0.3);
      const [a, b, c] = vertices.map((vertex) => primitive.points[vertex].clone());
      expect(distance, `at ${x}`).toBeLessThan(0.002);
      expect([b.sub(a).cross(c.sub(a)).z > 0, primitive.NORMAL[vertices[0]][2] > 0.9], `at ${x}`).toEqual([
        true,
        true,
      ]);
      expect(await read(), `at ${x}`).toEqual(near(GREEN, 40));
    }
  },
  SLOW,
);

/** Metres between where a vertex's heaviest node puts it on the file's own rig and on the optimised one. */
async function worstPoseError(bytes) {
  const source = await readUpload(bytes);
  const {
    skeleton,
    surface: { mesh },
  } = await buildModel(source, source.springs);
  // Both get the stored body, whose rounding moves a cartoon's hands by some millimetres.
  const body = bodyOf(source.binding, mesh);
  const bindings = [bindRig({ ...source.rig, body }).binding, bindUpload({ skeleton, body, profile: {} })];
  let worst = 0;
  for (const pose of Object.values(SHEET_POSES)) {
    const posed = bindings.map((binding) => new Retargeter(binding).apply(pose).update());
    for (let vertex = 0; vertex < mesh.count; vertex += 23) {
      const places = bindings.map(({ rest, axes, metresPerUnit }, i) => {
        const node = i === 0 ? mesh.nodes[4 * vertex] : skeleton.carriers[mesh.nodes[4 * vertex]];
        const point = vec3.from(
          mesh.positions.slice(3 * vertex, 3 * vertex + 3).map((value) => value / metresPerUnit),
        );
        vec3.untransform(
          point,
          rest.worldPositions[node],
          rest.worldRotations[node],
          vec3.unrotate(point, axes, point),
        );
        vec3.scale(point, point, posed[i].worldScales[node] / rest.worldScales[node]);
        vec3.transform(point, posed[i].worldPositions[node], posed[i].worldRotations[node], point);
        return vec3.scale(point, point, metresPerUnit);
      });
      worst = Math.max(worst, vec3.distance(...places));
    }
  }
  return worst;
}

describeWithData('the skeleton of a real avatar', () => {
  test.each([
    'quaternius-knight-detached-feet.glb',
    'unreal5-bot-twist-ik-meshopt.glb',
    'boxman-no-hands-no-feet.glb',
  ])(
    '%s poses the mesh as the original does',
    async (name) => expect(await worstPoseError(readFileSync(dataPath('avatars', name)))).toBeLessThan(0.002),
    SLOW,
  );
});

describe('the skeleton', () => {
  test.each([
    'floating hands only',
    'mittens',
    'scapulas and a forearm twist',
    'wings, tail, skirt and long hair',
    'IK targets that carry the feet and hands',
    'MMD',
    'VRoid',
    'Character Creator',
    'Daz Genesis',
    'Rigify with its controls',
  ])(
    'of "%s" poses the mesh as the original does',
    async (name) => {
      expect(await worstPoseError(await blockAvatar({ rig: FIGURES[name].rig }))).toBeLessThan(0.002);
    },
    SLOW,
  );

  test(
    'cuts spring chains from their ends to stay within 255 nodes, in metres',
    async () => {
      const strands = Array.from({ length: 30 }, (_, strand) =>
        [
          'Head',
          ...Array.from(
            { length: 10 },
            (__, link) => `Hair${strand}x${link} ${strand - 15},${170 - 2 * link},-12`,
          ),
        ].join(' > '),
      );
      const { rig } = figure([TRUNK, ARMS, LEGS, ...strands].join('\n'));
      const edit = (json) => {
        const springs = strands.map((_, strand) => ({
          joints: json.nodes.flatMap(({ name = '' }, node) =>
            name.startsWith(`Hair${strand}x`) ? { node, hitRadius: 2 } : [],
          ),
        }));
        json.extensions = { VRMC_springBone: { springs } };
      };
      const made = await optimizeAvatar(await blockAvatar({ rig, edit }));
      const { skeleton, springs } = made.manifest;
      expect(skeleton.nodes).toHaveLength(255);
      expect(new Set(springs.chains.map(({ joints }) => joints.length))).toEqual(new Set([7, 8]));
      expect(springs.chains[0].joints[0]).toMatchObject({ hitRadius: 0.02, tail: near([0, -0.02, 0], 1e-5) });
      expect(notesOf(made)).toMatch(/moving bones too many/);
    },
    SLOW,
  );
});
