import { transfer } from 'comlink';
import type { BaseMemberState } from '../../avatar/base-member.ts';
import { lipsScriptUrl } from '../../worker/lips-script-url.ts';
import type { WorkerClient } from '../../worker/worker-client.ts';
import { CaptureNode, loadLipModel } from '../capture/capture-node.ts';
import { leaseContext } from '../context.ts';
import type { Falloff } from './falloff.ts';
import { HeadPanner } from './head-panner.ts';
import { StreamInput } from '../capture/stream-input.ts';

/** One member's sound from an app's own voice service. */
export class AttachedVoice {
  private readonly member: BaseMemberState;
  private readonly lease = leaseContext();
  private readonly input: StreamInput;
  private readonly panner: HeadPanner | undefined;
  private capture: CaptureNode | undefined;
  private worker: WorkerClient | undefined;
  private isClosed = false;

  constructor(member: BaseMemberState, track: MediaStreamTrack, play: boolean) {
    this.member = member;
    this.input = new StreamInput(this.lease.context, track);
    this.applyStatus();
    if (play) this.panner = new HeadPanner(this.input.output);
  }

  /** The lips go from the audio thread straight to the worker, which poses the member. Sound does not wait for it. */
  async moveLips(worker: WorkerClient): Promise<void> {
    const [model] = await Promise.all([
      loadLipModel(this.lease.context),
      worker.ask(() => worker.api.loadScript(lipsScriptUrl)),
    ]);
    if (this.isClosed) return;
    const { lipsPort: port } = (this.capture = new CaptureNode(this.input.output, model));
    this.applyStatus();
    this.worker = worker;
    worker.tell(() => worker.api.attachLips(this.member.id, transfer(port, [port])));
  }

  applyStatus(): void {
    const { muted, blocked, hidden } = this.member;
    this.input.setMuted(muted || blocked || hidden);
    this.capture?.setMuted(muted || blocked || hidden);
  }

  place(local: BaseMemberState, falloff: Falloff): void {
    this.panner?.place(this.member, local, falloff);
  }

  close(): void {
    const { worker } = this;
    this.isClosed = true;
    worker?.tell(() => worker.api.attachLips(this.member.id, undefined));
    this.capture?.close();
    this.panner?.close();
    this.input.close();
    this.lease.release();
  }
}
