import type { PairingNotice, PairingOffer, PairingState } from '@kinroom/core';
import type { BridgeFrame } from '@kinroom/solver-worker';
import type { BaseEmit } from './base-events.ts';
import type { Sources } from '../input/sources/sources.ts';
import type { WorkerClient } from '../worker/worker-client.ts';
import type { BridgeSource } from '../input/sources/bridge-source.ts';

/**
 * The wearer's pairing with `kinroom bridge`, which brings in VMC or Live Link Face tracking as the source
 * named `bridge`.
 * @example
 * ```ts
 * const { code } = await room.bridge.pair();
 * banner.textContent = `Your code for kinroom bridge --pair is ${code}`;
 * ```
 */
export class RoomBridge {
  private current: PairingState = 'unpaired';
  private source: BridgeSource | undefined;
  private readonly worker: WorkerClient;
  private readonly sources: Sources;
  private readonly emit: BaseEmit;

  /** @internal */
  constructor(worker: WorkerClient, sources: Sources, emit: BaseEmit) {
    this.worker = worker;
    this.sources = sources;
    this.emit = emit;
  }

  /** How far pairing has got. Each change brings the room's `bridge` event. */
  get state(): PairingState {
    return this.current;
  }

  /** Resolves to a code for `kinroom bridge --pair`. Any earlier code or pairing ends. */
  async pair(): Promise<PairingOffer> {
    const { BridgeSource } = await import('./composing.ts');
    const source = (this.source ??= new BridgeSource());
    if (this.sources.get(source.name) !== source) this.sources.add(source);
    return this.worker.ask(() => this.worker.api.pairBridge());
  }

  /** Withdraws the code, or ends the pairing. */
  async unpair(): Promise<void> {
    this.handleNotice({ state: 'unpaired' });
    await this.worker.ask(() => this.worker.api.unpairBridge());
  }

  /** @internal */
  handleFrame(frame: BridgeFrame): void {
    this.source?.handleFrame(this.current === 'paired' ? frame : { ...frame, bits: 0 });
  }

  /** @internal */
  handleNotice(notice: PairingNotice): void {
    if (notice.state === this.current) return;
    this.current = notice.state;
    this.source?.stop();
    this.emit('bridge', notice);
  }
}
