import * as BABYLON from 'babylonjs';
import 'babylonjs-loaders';
import { XR_OPTIONAL_FEATURES, joinHeadless } from 'kinroom/headless';
import { Avatar } from './avatar.js';

const { Quaternion, Vector3 } = BABYLON;

const engine = new BABYLON.Engine(document.querySelector('canvas'), true);
const scene = new BABYLON.Scene(engine);
// The room's space is right-handed, as glTF's and WebXR's are.
scene.useRightHandedSystem = true;
addEventListener('resize', () => engine.resize());

const camera = new BABYLON.UniversalCamera('camera', new Vector3(0, 1.6, 4));
camera.setTarget(new Vector3(0, 1.6, 0));
Object.assign(camera, { minZ: 0.05, speed: 0.15, fov: 1 });
camera.attachControl();
const light = new BABYLON.HemisphericLight('sky', new Vector3(0, 1, 0.5));
light.groundColor.set(0.5, 0.5, 0.5);
const ground = BABYLON.MeshBuilder.CreateGround('ground', { width: 20, height: 20 });
ground.material = new BABYLON.StandardMaterial('ground');
ground.material.diffuseColor.set(0.35, 0.42, 0.38);
const model = await BABYLON.LoadAssetContainerAsync(new URL('./avatar.glb', import.meta.url).href, scene);
const xr = (await BABYLON.WebXRSessionManager.IsSessionSupportedAsync('immersive-vr'))
  ? await BABYLON.WebXRExperienceHelper.CreateAsync(scene)
  : undefined;

const url = new URLSearchParams(location.search).get('server') ?? 'http://127.0.0.1:2567';
const room = await joinHeadless({ url, room: 'lobby', name: 'Visitor', voice: true });
room.on('error', console.error);

const avatars = new Map();
const add = (member) =>
  avatars.set(member, new Avatar(model, { isWearer: member === room.me, maxHeight: room.maxAvatarHeight }));
for (const member of [room.me, ...room.members.values()]) add(member);
room.on('join', add);
room.on('leave', (member) => {
  avatars.get(member).dispose();
  avatars.delete(member);
});
room.on('move', ({ position: [x, y, z] }) => {
  const eyeHeight = xr?.sessionManager.inXRSession ? xr.camera.realWorldHeight : 1.6;
  scene.activeCamera.position.set(x, y + eyeHeight, z);
});

const ballModel = BABYLON.MeshBuilder.CreateSphere('ball', { diameter: 0.12, segments: 8 });
ballModel.rotationQuaternion = new Quaternion();
const spawnBall = () => room.objects.spawn({ id: 'ball', position: [0.5, 1, 2.5], radius: 0.06 });
await spawnBall();
const ball = () => room.objects.get('ball');
// A server that has restarted has lost it.
room.on('connection', (state) => state === 'connected' && spawnBall().catch(console.warn));

/** Says where the wearer is. */
function viewNow() {
  const { currentFrame, inXRFrameLoop, baseReferenceSpace, referenceSpace } = xr?.sessionManager ?? {};
  if (!inXRFrameLoop) return { camera: { position: camera.position, rotation: camera.absoluteRotation } };
  // Babylon.js moves the player by an offset space, so the rig is where the session's own lies in that.
  const { position, orientation } = currentFrame.getPose(baseReferenceSpace, referenceSpace).transform;
  return {
    xrFrame: currentFrame,
    referenceSpace: baseReferenceSpace,
    rig: { position, rotation: orientation },
  };
}

scene.onBeforeRenderObservable.add(() => {
  room.update(viewNow());
  for (const [member, avatar] of avatars) avatar.update(member);
  if (!ball()) return;
  ballModel.position.fromArray(ball().position);
  ballModel.rotationQuaternion.fromArray(ball().rotation);
});
engine.runRenderLoop(() => scene.render());

const onClick = (id, act) => (document.getElementById(id).onclick = () => act()?.catch(console.warn));
onClick('talk', () => room.microphone.start());
onClick('smile', () => {
  room.face.set('happy');
  setTimeout(() => room.face.clear(), 3000);
});
onClick('hold', () => {
  if (ball().holder !== room.me) return ball().grab('rightHand');
  return ball().release({ velocity: camera.getDirection(new Vector3(0, 2, -4)) });
});

document.getElementById('vr').hidden = !xr;
onClick('vr', async () => {
  const { session } = await xr.enterXRAsync('immersive-vr', 'local-floor', undefined, {
    optionalFeatures: [...XR_OPTIONAL_FEATURES],
  });
  session.addEventListener('squeezestart', ({ inputSource: { handedness } }) =>
    ball().grab(`${handedness}Hand`).catch(console.warn),
  );
  session.addEventListener(
    'squeezeend',
    () => ball().holder === room.me && ball().release().catch(console.warn),
  );
});

// For trying things in the console.
Object.assign(window, { room, scene, avatars });
