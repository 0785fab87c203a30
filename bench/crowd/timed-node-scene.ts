import { WebGPURenderer } from 'three/webgpu';
import { TimedScene } from './timed-scene.ts';

declare const GPURenderPassEncoder: { prototype: object };

/** The same scene with `WebGPURenderer`, on either of its back ends. */
export class TimedNodeScene extends TimedScene<WebGPURenderer> {
  private readonly device = (
    this.renderer.backend as { device?: { queue: { onSubmittedWorkDone(): Promise<void> } } }
  ).device;

  static async create(forceWebGL: boolean): Promise<TimedNodeScene> {
    const renderer = await new WebGPURenderer({ forceWebGL }).init();
    if (!forceWebGL && !('isWebGPUBackend' in renderer.backend))
      throw new Error('this Chromium has no WebGPU');
    renderer.info.autoReset = false;
    return new TimedNodeScene(renderer);
  }

  override time(update: () => void): number {
    this.renderer.info.reset();
    return super.time(update);
  }

  /** They include the pass that converts the picture's colours. */
  protected override get drawCalls(): number {
    return this.renderer.info.render.drawCalls;
  }

  protected override get drawing(): [api: object, calls: string[]] {
    return this.device ? [GPURenderPassEncoder.prototype, ['draw', 'drawIndexed']] : super.drawing;
  }

  override async finish(): Promise<void> {
    await (this.device ? this.device.queue.onSubmittedWorkDone() : super.finish());
  }
}
