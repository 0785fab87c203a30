import { NameTags, Pointers, XrInputs } from '@kinroom/web-client';
import { Vector3, type Camera } from 'three';
import { askForMicrophoneBeforeVr, offerVr } from './enter-vr.ts';
import { Headset } from './headset/headset.ts';
import { actionButtons } from './page/action-buttons.ts';
import { byId } from './page/dom.ts';
import { Page } from './page/page.ts';
import { showFailure } from './page/screens.ts';
import { TouchStick } from './page/touch-stick.ts';
import { webcamButton } from './page/webcam-button.ts';
import { PerformanceReport } from './report/performance-report.ts';
import { Things } from './things/things.ts';
import { readPageUrl } from './visit/page-url.ts';
import { NO_WEBGL } from './visit/error-messages.ts';
import { Visit } from './visit/visit.ts';
import { COLOURS, UNMIRRORED_LAYER } from './world/floor-plan.ts';
import { PreviewCamera } from './world/preview-camera.ts';
import { Preview } from './world/preview.ts';
import { SeatMarks } from './world/seat-marks.ts';
import { SpeechBubbles } from './world/speech-bubbles.ts';
import { World } from './world/world.ts';

const PREVIEW_HEADING = 0.1;

function start(world: World): void {
  const { renderer, scene, camera, playerRig } = world;
  const visit = new Visit(world, readPageUrl());
  const inputs = new XrInputs(renderer);
  const pointers = new Pointers(inputs, playerRig, camera);
  const headset = new Headset(world, visit, inputs, pointers);
  const things = new Things(world, visit);
  const seats = new SeatMarks(scene, pointers, visit.seating);
  const performanceReport = new PerformanceReport(world, visit, headset);
  const tags = new NameTags({ renderer, camera, colours: COLOURS, layer: UNMIRRORED_LAYER });
  const bubbles = new SpeechBubbles(world, visit, tags);
  const preview = new Preview(world, visit);
  const stick = new TouchStick(world, visit.seating);
  const page = new Page(visit, () => performanceReport.report());
  const previewCamera = new PreviewCamera();
  const ahead = new Vector3();
  scene.add(tags);
  actionButtons(visit, things);
  webcamButton(visit);
  visit.onChange(() => seats.refresh());
  // A page that was frozen, or kept for the Back button, has missed its `storage` events.
  for (const type of ['storage', 'pageshow', 'visibilitychange'])
    addEventListener(type, () => visit.refreshSettings());

  function viewpoint(): Camera {
    if (renderer.xr.isPresenting) return camera;
    if (!visit.room)
      return previewCamera.frame(preview.position, PREVIEW_HEADING, page.clear, preview.height);
    if (!page.showsSelf) return camera;
    camera.getWorldDirection(ahead);
    return previewCamera.frame(
      playerRig.position,
      Math.atan2(ahead.x, ahead.z),
      page.clear,
      visit.room.me.height,
    );
  }

  renderer.setAnimationLoop((time, xrFrame) => {
    performanceReport.frameStarted();
    if (!renderer.xr.isPresenting) stick.update(time);
    inputs.update(time, xrFrame);
    headset.update();
    seats.clear();
    pointers.update(visit.room);
    visit.update(time, xrFrame);
    things.update(time);
    preview.update(time);
    const view = (pointers.camera = tags.camera = viewpoint());
    for (const { object } of visit.room?.members.values() ?? [])
      object.visible = view !== previewCamera || !previewCamera.isBlockedAt(object.position);
    tags.update(visit.settings.comfort.nameTags ? visit.room : undefined);
    bubbles.update();
    renderer.render(scene, view);
    performanceReport.frameEnded();
  });

  const enterVr = byId<HTMLButtonElement>('enter-vr');
  void offerVr(enterVr, renderer, (text) => visit.say(text)).then(() =>
    enterVr.disabled ? page.explainNoVr() : askForMicrophoneBeforeVr(visit),
  );
  void visit.learnAccess();
  if (visit.link.name) void visit.join();
  // For the browser's console, and for scripts that drive the page.
  Object.assign(window, { lobby: { world, visit } });
}

function createWorld(): World | void {
  try {
    return new World(byId('view'));
  } catch (error) {
    showFailure({ ...NO_WEBGL, detail: (error as Error).message });
  }
}

const world = createWorld();
if (world) start(world);
