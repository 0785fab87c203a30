import { Locomotion, NameTags, Pointers, XR_OPTIONAL_FEATURES, XrInputs, joinRoom } from 'kinroom/client';
import * as THREE from 'three';
import { VRButton } from 'three/addons/webxr/VRButton.js';
import { SEATS, TABLE, TEAMS } from './pub.js';

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
renderer.xr.enabled = true;
renderer.domElement.style.touchAction = 'none';
const vrButton = VRButton.createButton(renderer, { optionalFeatures: [...XR_OPTIONAL_FEATURES] });
document.body.append(renderer.domElement, vrButton);
const camera = new THREE.PerspectiveCamera(70, innerWidth / innerHeight, 0.05);
const playerRig = new THREE.Group().add(camera);
camera.position.y = 1.6;
playerRig.position.set(2 * Math.random() - 1, 0, 3.5);
const scene = new THREE.Scene().add(playerRig, new THREE.HemisphereLight('#fff4e0', '#80604a', 3));
scene.background = new THREE.Color('#3a2820');

/** Adds a cylinder that stands on a point. */
function drum(color, radius, height, [x, y, z]) {
  const geometry = new THREE.CylinderGeometry(radius, radius, height).translate(0, height / 2, 0);
  const mesh = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color }));
  mesh.position.set(x, y, z);
  scene.add(mesh);
  return mesh;
}

/** Adds a line of text on the far wall, which a headset shows too. */
function sign(x, y, metres) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 320 * metres, height: 128 });
  const map = Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(metres, 0.4), new THREE.MeshBasicMaterial({ map }));
  mesh.position.set(x, y, -3);
  scene.add(mesh);
  mesh.write = (text, background = '#1d3a2f') => {
    const pen = Object.assign(canvas.getContext('2d'), { fillStyle: background });
    pen.fillRect(0, 0, canvas.width, 128);
    Object.assign(pen, { fillStyle: 'white', font: '64px sans-serif', textAlign: 'center' });
    pen.fillText(text, canvas.width / 2, 86, canvas.width - 32);
    map.needsUpdate = true;
  };
  return mesh;
}

const query = new URLSearchParams(location.search);
const [url, name] = [query.get('server') ?? 'http://127.0.0.1:2567', query.get('name') ?? 'Guest'];
const spectator = query.has('spectator');
const room = await joinRoom({ url, room: 'quiz', name, spectator, renderer, scene, camera, playerRig });
room.on('error', console.error);
room.voice.enabled = true;
const talk = document.querySelector('#talk');
talk.hidden = spectator;
talk.onclick = () => {
  const { microphone } = room;
  if (microphone.state === 'on') microphone.muted = !microphone.muted;
  else microphone.start().catch((error) => (talk.textContent = error.message));
};
room.on('status', () => (talk.textContent = room.me.microphone === 'on' ? 'Mute' : 'Talk'));
const inputs = new XrInputs(renderer);
const locomotion = new Locomotion(inputs, playerRig, { isWalkable: (x, z) => Math.hypot(x, z) < 6 });
const pointers = new Pointers(inputs, playerRig, camera);
const label = (member) => [member.name, member.data.get('team')].filter(Boolean).join(' · ');
const tags = new NameTags({ renderer, camera, label });
scene.add(tags);
const onSelect = (mesh, act) => pointers.targets.set(mesh, { select: () => void act().catch(console.warn) });

// Tables, stools, buzzers and mugs.
drum('#7a5638', 6, 0.1, [0, -0.1, 0]);
for (const { colour, x } of TEAMS) {
  drum('#4a3020', 0.08, TABLE.height - 0.04, [x, 0, 0]);
  drum('#b98a58', TABLE.radius, 0.04, [x, TABLE.height - 0.04, 0]);
  onSelect(drum(colour, 0.12, 0.07, [x, TABLE.height, -0.1]), () => room.send('buzz'));
}
for (const { id, position, heading, team } of SEATS)
  onSelect(drum(team.colour, 0.18, position[1], position.with(1, 0)), () =>
    room.body.sit({ id, position, heading }),
  );
room.objects.floorHeight = (x, _, z) =>
  TEAMS.some((team) => Math.hypot(x - team.x, z) < TABLE.radius) ? TABLE.height : undefined;
await room.objects.bindKind('mug', () => drum('#f2c23d', 0.04, 0.12, [0, 0, 0]));
if (!spectator) await room.objects.enableGrabbing();

// The board.
const [scoreSign, questionSign, statusSign] = [2.75, 2.3, 1.4].map((y) => sign(0, y, 3.7));
const choiceSigns = [-1.25, 0, 1.25].map((x) => sign(x, 1.85, 1.2));
choiceSigns.forEach((mesh, at) =>
  onSelect(mesh, () => room.send('answer', room.sharedData.get('question').choices[at])),
);
let cheer = '';
function showBoard() {
  const [scores, question, buzz] = ['scores', 'question', 'buzz'].map((key) => room.sharedData.get(key));
  const watching = room.spectators.size > 0 ? [`${room.spectators.size} watching`] : [];
  const colour = TEAMS.find((team) => team.name === buzz?.team)?.colour;
  const hint = room.data.get('team')
    ? 'Buzz: your table, or Space. High-five: H'
    : 'Pick a stool to join a team';
  const turn = buzz?.by === room.me.sessionId ? 'Pick your answer' : `The ${buzz?.team} have buzzed`;
  scoreSign.write([...TEAMS.map((team) => `${team.name} ${scores[team.name]}`), ...watching].join('  ·  '));
  questionSign.write(question.text);
  choiceSigns.forEach((mesh, at) => mesh.write(question.choices[at], colour));
  statusSign.write(cheer || (buzz ? turn : spectator ? 'You are watching' : hint), colour);
}
for (const type of ['data', 'spectators']) room.on(type, showBoard);
showBoard();

// A high-five. In a headset, just do it.
room.on('touch', ({ members: [one, other] }) => {
  cheer = `${one.name} and ${other.name} high-five!`;
  showBoard();
  setTimeout(() => ((cheer = ''), showBoard()), 2000);
});
addEventListener('keydown', ({ code, repeat }) => {
  if (spectator || repeat) return;
  if (code === 'Space') room.send('buzz').catch(console.warn);
  const distance = ({ object }) => object.position.distanceTo(room.me.object.position);
  const [nearest] = [...room.members.values()].sort((a, b) => distance(a) - distance(b));
  if (code === 'KeyH' && nearest)
    void room.body.setHand('rightHand', { gesture: 'highFive', target: nearest.anchor('head'), seconds: 2 });
});

renderer.setAnimationLoop((time, xrFrame) => {
  inputs.update(time, xrFrame);
  locomotion.update(room);
  pointers.update(room);
  room.update(time, xrFrame);
  tags.update(room);
  renderer.render(scene, camera);
});
