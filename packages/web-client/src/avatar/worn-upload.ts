// What the rest of the client knows of uploaded avatars, whose code loads on use.
import type { RowWriter } from '@kinroom/solver-worker';
import type { Crowd } from '../render/crowd/crowd.ts';
import type { RenderContext } from '../render/backend.ts';
import type { SkinMeasures } from '../render/skin-measures.ts';
import type { WorkerClient } from '../worker/worker-client.ts';
import type { Drawing } from './drawn-avatar.ts';
import type { Member, MemberState } from './member.ts';
import type { PaletteRows } from './palette-rows.ts';

export interface AvatarEvents {
  /** What the member is drawn with has changed. */
  dressed(member: Member): void;
  error(error: Error): void;
}

export interface UploadServices {
  /** The room's server. */
  url: string;
  crowd: Crowd;
  context: RenderContext;
  worker: WorkerClient;
  rows: PaletteRows;
  events: AvatarEvents;
}

/** The avatar of a member who wears an upload. */
export interface UploadHost {
  readonly member: MemberState;
  readonly services: UploadServices;
  /** How their outfit is fitted. */
  readonly rowFit: Drawing['fit'];
  /** Gives the crowd what they are drawn with now. */
  show(): void;
}

/** Once a member has one, it decides where their row is and what it is written for. */
export interface WornUpload {
  readonly isShown: boolean;
  readonly level: number | undefined;
  /** Undefined unless it is shown, as `fit` is. */
  readonly measures: SkinMeasures | undefined;
  readonly fit: Drawing['fit'] | undefined;
  /** Resolves once it can show. If its download fails this rejects, but it is tried again. Undefined takes it off. */
  wear(id: string | undefined): Promise<void>;
  /** Has the row written anew, after a change of fit. */
  assign(): void;
  /** For the page to write the row that is drawn now. Undefined unless it is shown. */
  pageWriter(): RowWriter | undefined;
  /** Has the crowd draw it. Returns false if it is not to be shown. */
  dress(): boolean;
}

export interface Uploads {
  readonly gpuBytes: number;
  addWearer(host: UploadHost): WornUpload;
  removeWearer(wearer: WornUpload): void;
  /** Call once a frame, before the crowd's `update`. */
  update(): void;
  dispose(): void;
}
