import { BODY_BONE_COUNT, Joint, Joints, LEGS, clamp, vec3, type Pose } from '@kinroom/core';
import { Placement, TrackerKind, TrackingSample } from '@kinroom/solver-worker';
import type { Camera, Object3D } from 'three';
import type { Renderer } from '../model/renderer.ts';
import { SourceMixer } from './sources/source-mixer.ts';
import type { SourcePreset } from './sources/preset.ts';
import type { ShareOptions } from './sources/share.ts';
import { Sources, type EmitSourceEvent } from './sources/sources.ts';
import { defaultBodyOptions } from './body-options.ts';
import { DesktopControls } from './desktop/desktop-controls.ts';
import { DesktopReader } from './desktop/desktop-reader.ts';
import { CameraSource, HeadsetSource } from './sources/device-sources.ts';
import { RoomSpace } from './room-space.ts';
import type { GripOffset } from './xr/grip-offset.ts';
import type { XrReader } from './xr/xr-reader.ts';

export interface TrackingOptions {
  /** Your renderer. Tracking is read from its XR session, and mouse input from its canvas. */
  renderer: Renderer;
  /** The camera that you render with. Outside XR it stands for the wearer's head. */
  camera: Camera;
  /** What the app moves to move the player. Its origin is on the floor. @default the camera's parent */
  playerRig?: Object3D;
  /** Whether mouse and keyboard walk and look outside XR. Turn it off to move the camera yourself. @default true */
  desktopControls?: boolean;
  /** Where the wrist is, relative to a held controller. @default that of a Touch controller */
  gripOffset?: GripOffset;
  /** Which source gives the body, the face and the eyes: what `sources.save()` gave, or its JSON text. */
  preset?: SourcePreset | string;
  /** Which of microphone, face and gaze are on from the start. @default none */
  share?: ShareOptions;
}

/** The joints that an app may give a tracker for. */
const STRAPPED_JOINTS = ['hips', 'leftFoot', 'rightFoot'] as const;

/** Metres to each side of a foot's middle, at which the ground's slope is taken. */
const SLOPE_STEP = 0.05;

/** Of the rises on two sides, so that the edge of a stair is no slope. */
const gentler = (a: number, b: number): number => (Math.abs(a) < Math.abs(b) ? a : b);

const placement = new Placement();
const joints = new Joints();
const point = vec3.create();

/** Fills a sample each frame: from the headset in an XR session, and from the camera outside one. */
export class Tracking {
  readonly sample = new TrackingSample();
  readonly platforms = new Map<number, Object3D>();
  readonly bodyOptions = defaultBodyOptions();
  readonly mixer: SourceMixer;
  readonly space: RoomSpace;
  /** Whether the last frame had a tracked body. */
  hasBody = false;
  /** Its owner sets it, as a page that cannot enter XR does not download it. */
  xr: XrReader | undefined;
  private readonly renderer: Renderer;
  readonly playerRig: Object3D | undefined;
  /** What the camera and the trackers are relative to: the player rig, or else any parent of the camera. */
  private readonly origin: Object3D | undefined;
  readonly controls: DesktopControls;
  private readonly desktop: DesktopReader;

  constructor(
    { renderer, camera, playerRig, desktopControls = true, preset }: TrackingOptions,
    emit: EmitSourceEvent,
    scene?: Object3D,
  ) {
    const { parent } = camera;
    this.mixer = new SourceMixer(new Sources([new CameraSource(), new HeadsetSource()], emit));
    if (preset !== undefined) this.mixer.sources.restore(preset);
    this.renderer = renderer;
    this.playerRig = playerRig ?? (parent && parent !== scene && !('isScene' in parent) ? parent : undefined);
    this.origin = this.playerRig ?? parent ?? undefined;
    this.space = new RoomSpace(scene);
    this.bodyOptions.desktopControls = desktopControls;
    this.controls = new DesktopControls(
      renderer.domElement,
      camera,
      this.playerRig,
      this.bodyOptions,
      this.space,
    );
    this.desktop = new DesktopReader(camera, this.origin, this.controls);
  }

  /** Fills and returns `sample`. `lastPose` is the local member's, in the room's space: it tells where the feet are. */
  read(time: number, frame: XRFrame | undefined, lastPose?: Pose): TrackingSample {
    const { sample, bodyOptions, xr } = this;
    const seconds = clamp((time - sample.time) / 1000, 0, 0.1);
    const space = frame && this.renderer.xr.getReferenceSpace();
    sample.time = time;
    if (!frame || !space) this.desktop.read(seconds, sample);
    else if (xr) xr.read(frame, space, seconds, sample);
    else sample.head.kind = TrackerKind.lost;
    this.space.readRig(this.origin, sample);
    const platform = this.platformPlacement(bodyOptions.platform);
    sample.platform = platform ? bodyOptions.platform : 0;
    if (platform) {
      sample.rigOnGround.relative(platform, sample.rig);
      sample.scaleOnGround = sample.scale;
    }
    sample.riding = bodyOptions.riding;
    for (const joint of sample.body) joint.kind = TrackerKind.lost;
    this.hasBody =
      !!frame &&
      !!space &&
      bodyOptions.fidelity === 'tracked' &&
      !!xr?.readBody(frame, space, bodyOptions.jointSet, sample.body);
    this.readTrackers();
    this.readGround(lastPose);
    this.mixer.update(sample, seconds, frame && space ? frame : undefined);
    return sample;
  }

  /** A platform's place in the room. The result is reused by the next call. */
  platformPlacement(id: number): Placement | undefined {
    const object = id === 0 ? undefined : this.platforms.get(id);
    return object && this.space.place(placement, object);
  }

  private readTrackers(): void {
    for (const name of STRAPPED_JOINTS) {
      const object = this.bodyOptions.trackers[name];
      if (!object?.visible) continue;
      this.mixer.askForComposer();
      const tracker = this.space.place(this.sample.body[Joint[name]], object);
      tracker.relative(this.sample.rig, tracker).kind = TrackerKind.strapped;
      vec3.scale(tracker.position, tracker.position, 1 / this.sample.scale);
    }
  }

  private readGround(lastPose: Pose | undefined): void {
    const { groundHeights, groundNormals, rig, scale } = this.sample;
    const { groundHeight } = this.bodyOptions;
    groundHeights.fill(NaN);
    if (!groundHeight || !lastPose) return;
    const { positions } = joints.update(lastPose, 0, BODY_BONE_COUNT);
    for (let side = 0; side < 2; side++) {
      vec3.lerp(point, positions[LEGS[side].end], positions[LEGS[side].toes], 0.5);
      const x = point[0];
      const z = point[2];
      const y = (point[1] = groundHeight(x, z));
      const step = SLOPE_STEP * scale;
      const riseX = gentler(groundHeight(x + step, z) - y, y - groundHeight(x - step, z));
      const riseZ = gentler(groundHeight(x, z + step) - y, y - groundHeight(x, z - step));
      vec3.unrotate(groundNormals[side], rig.rotation, vec3.set(groundNormals[side], -riseX, step, -riseZ));
      groundHeights[side] = vec3.untransform(point, rig.position, rig.rotation, point)[1] / scale;
    }
  }

  dispose(): void {
    this.controls.dispose();
    this.xr?.dispose();
  }
}
