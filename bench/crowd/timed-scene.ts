import { percentile, rounded } from '@kinroom/core';
import type { Renderer } from '@kinroom/web-client';
import { Color, DirectionalLight, HemisphereLight, PerspectiveCamera, Scene, WebGLRenderer } from 'three';

const DRAWING_CALLS = ['clear', 'drawElements', 'drawElementsInstanced', 'drawArrays', 'drawArraysInstanced'];

export interface PathReport {
  drawCalls: number;
  triangles: number;
  /** The median frame. */
  mainThreadMs: number;
  meanMs: number;
  fastestMs: number;
}

export interface PathResult {
  report: Record<string, number>;
  /** The last frame, as a data URL. */
  picture: string;
  /** Of the crowd: the level of detail of each part of each person, in the last timed frame. */
  levels?: number[][];
}

export interface Size {
  avatars: number;
  /** Of the avatars: they join at once, after the others. */
  joiners: number;
  /** Frames that are drawn and timed. */
  frames: number;
  /** Frames that are not drawn: to warm the JIT, and to measure the heap's growth. */
  warmUpFrames: number;
  heapFrames: number;
}

/** One path's renderer and scene, seen by one eye. */
export class TimedScene<R extends Renderer = WebGLRenderer> {
  readonly renderer: R;
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(70, 16 / 9, 0.05, 100);
  private readonly pixel = new Uint8Array(4);
  private isDry = false;

  constructor(renderer = new WebGLRenderer({ preserveDrawingBuffer: true }) as R) {
    this.renderer = renderer;
    const sun = new DirectionalLight(0xffffff, 1.8);
    sun.position.set(1, 3, 2);
    this.scene.add(this.camera, sun, new HemisphereLight(0xffffff, 0x887766, 1.9));
    this.scene.background = new Color(0xdfe3e6);
    this.camera.position.y = 1.6;
    this.renderer.setSize(640, 360);
  }

  protected get drawCalls(): number {
    return this.renderer.info.render.calls;
  }

  /** The methods that a dry run leaves out. */
  protected get drawing(): [api: object, calls: string[]] {
    return [WebGL2RenderingContext.prototype, DRAWING_CALLS];
  }

  /** Milliseconds of JavaScript in `update` and the render. The rasteriser is waited for afterwards. */
  time(update: () => void): number {
    const start = performance.now();
    update();
    this.renderer.render(this.scene, this.camera);
    return performance.now() - start;
  }

  async finish(): Promise<void> {
    const gl = this.renderer.getContext() as WebGL2RenderingContext;
    if (!this.isDry) gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, this.pixel);
  }

  /** Runs frames whose draws stop at the browser's call, for what needs more frames than software can draw. */
  async dryRun(frames: number, frame: () => Promise<number>): Promise<void> {
    const [api, calls] = this.drawing;
    const real = calls.map((name) => [name, Reflect.get(api, name) as unknown]);
    Object.assign(api, Object.fromEntries(calls.map((name) => [name, () => {}])));
    this.isDry = true;
    for (let i = 0; i < frames; i++) await frame();
    this.isDry = false;
    Object.assign(api, Object.fromEntries(real));
    await this.finish();
  }

  /** Warms the JIT, then times frames that are really drawn. `frame` resolves to its milliseconds. */
  async measure(
    { frames, warmUpFrames }: Pick<Size, 'frames' | 'warmUpFrames'>,
    frame: () => Promise<number>,
    warmed?: () => Promise<unknown>,
  ): Promise<PathReport> {
    await this.dryRun(warmUpFrames, frame);
    await frame();
    await warmed?.();
    const times: number[] = [];
    for (let i = 0; i < frames; i++) times.push(await frame());
    const { triangles } = this.renderer.info.render;
    const meanMs = rounded(times.reduce((sum, ms) => sum + ms) / frames, 3);
    return {
      drawCalls: this.drawCalls,
      triangles,
      mainThreadMs: rounded(percentile(times, 0.5), 3),
      meanMs,
      fastestMs: rounded(Math.min(...times), 3),
    };
  }

  /** As a data URL. It draws again, since only WebGLRenderer can keep its last frame. */
  picture(): string {
    this.renderer.render(this.scene, this.camera);
    return this.renderer.domElement.toDataURL();
  }

  /** The last frame's picture. */
  close(): string {
    const picture = this.picture();
    void this.renderer.dispose();
    if (this.renderer instanceof WebGLRenderer) this.renderer.forceContextLoss();
    return picture;
  }
}
