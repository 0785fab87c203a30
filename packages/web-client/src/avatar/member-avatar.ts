import { DEFAULT_MODE, type Appearance } from '@kinroom/core';
import type { Crowd } from '../render/crowd/crowd.ts';
import type { CrowdPart } from '../render/crowd/part-draws.ts';
import type { Figure } from '../render/figure/figure.ts';
import { SkinMeasures, capFactor } from '../render/skin-measures.ts';
import type { AvatarLoader } from './avatar-loader.ts';
import type { Drawing } from './drawn-avatar.ts';
import type { MemberState } from './member.ts';
import { RetryTimer } from './retry-timer.ts';
import type { UploadHost, UploadServices, Uploads, WornUpload } from './worn-upload.ts';

const FIGURE_TIMEOUT_MS = 60_000;

/** What all of a room's avatars share. */
export interface AvatarServices extends UploadServices {
  loader: AvatarLoader;
  loadUploads(): Promise<Uploads>;
  /** Whether the local member has chosen to see only this member's outfit. */
  hides(member: MemberState): boolean;
}

interface WantedFigure {
  /** Equal for any two appearances that give the same figure. */
  key: string;
  isWhole: boolean;
}

/**
 * Keeps what one member is drawn with in step with their appearance. Each `refresh` takes two steps:
 *
 * 1. Load the outfit, which the crowd draws. If that fails, the last outfit stays and it is retried.
 * 2. Load an upload, which the crowd draws too, and a figure, if these are wanted. Each shows in place of the outfit.
 *    A download that fails is retried, and a file that is no avatar is given up.
 *
 * What is shown stays until its replacement is ready, and a refresh stops as soon as a newer one has begun.
 */
export class MemberAvatar implements Drawing, UploadHost {
  readonly member: MemberState;
  /** Whether the app has asked for them as a figure. */
  asSkeleton = false;
  /** Whether the quota lets them show a whole avatar. */
  mayBeWhole = false;
  /** Why the newest refresh fell short, if it did. */
  failure: Error | undefined;
  rowFit!: Drawing['fit'] & { swings: boolean };
  readonly services: AvatarServices;
  /** The number of the newest refresh, and its promise. */
  private version = 0;
  private refreshing = Promise.resolve();

  private parts: readonly CrowdPart[] = [];
  /** Of `parts`. Made on first use. */
  private partMeasures: SkinMeasures | undefined;
  private tints: Appearance['tints'] = {};
  /** The appearance that step 1 last ended for. The palette row and the retries are for this one. */
  private applied: Appearance;
  private readonly retries = new RetryTimer();

  /** Made when they first wear an upload. */
  upload: WornUpload | undefined;
  private uploads: Uploads | undefined;

  /** What `member.figure` was loaded as. */
  private shownFigure: WantedFigure | undefined;
  private figureLoad: { key: string; figure: Promise<Figure>; abort: AbortController } | undefined;
  /** The appearance whose whole avatar failed. */
  private failedWhole: Appearance | undefined;
  private readonly wholeRetries = new RetryTimer();
  /** The appearance whose upload or whole avatar has been reported as failed. */
  private reported: Appearance | undefined;

  constructor(member: MemberState, services: AvatarServices) {
    this.member = member;
    this.services = services;
    this.applied = member.appearance;
    this.mayBeWhole = member.object.firstPerson;
    member.drawing = this;
  }

  get crowd(): Crowd {
    return this.services.crowd;
  }

  get measures(): SkinMeasures {
    return this.member.figure?.measures ?? this.upload?.measures ?? this.measureParts();
  }

  get fit(): Drawing['fit'] {
    return this.member.figure?.body ?? this.upload?.fit ?? this.rowFit;
  }

  get shownAs(): Drawing['shownAs'] {
    const { shownFigure, upload, parts } = this;
    if (shownFigure ? shownFigure.isWhole : upload?.isShown) return 'avatar';
    return !shownFigure && parts[0] === this.services.loader.mannequin ? 'placeholder' : 'outfit';
  }

  get level(): number | undefined {
    const { isDrawn, worn } = this.member.object;
    if (!isDrawn || worn.length === 0) return undefined;
    return this.upload?.isShown ? this.upload.level : Math.min(...worn.map(({ level }) => level));
  }

  get wantsWhole(): boolean {
    const { appearance } = this.member;
    const whole = appearance.url ?? appearance.avatar ?? (this.asSkeleton && appearance.upload);
    return Boolean(whole) && appearance !== this.failedWhole && !this.services.hides(this.member);
  }

  /** Shows the mannequin and loads from scratch. Call it first, and again if the crowd's skeleton changes. */
  start(): void {
    this.setParts([this.services.loader.mannequin]);
    this.failedWhole = undefined;
    this.cancelFigureLoad();
    this.setFigure(undefined);
    this.assignRow();
    void this.refresh();
  }

  setMaxHeight(metres: number): void {
    const { member } = this;
    member.maxHeight = metres;
    if (member.figure) member.figure.maxHeight = metres;
    this.assignRow();
  }

  /** Resolves once the member shows as they should, or as nearly as they can. Never rejects. */
  async refresh(): Promise<void> {
    this.refreshing = this.load(++this.version);
    // A newer refresh takes this one's place, so wait for that too.
    let awaited: Promise<void>;
    do await (awaited = this.refreshing);
    while (awaited !== this.refreshing);
  }

  /** Poses the figure, if there is one, and moves the anchors on the avatar. */
  update(seconds: number): void {
    const { figure, object, pose, drawn } = this.member;
    if (figure) {
      figure.visible = object.isShown;
      figure.look?.update(object.tint, object.opacity);
      if (figure.visible || drawn) figure.update(pose, seconds);
    }
    drawn?.update();
  }

  dispose(): void {
    this.version++;
    this.retries.reset();
    this.wholeRetries.reset();
    this.dropUpload();
    this.cancelFigureLoad();
    this.removeFigure();
  }

  dropUpload(): void {
    if (this.upload) this.uploads!.removeWearer(this.upload);
    this.upload = undefined;
  }

  /** The crowd draws nothing for a member who has a figure. */
  show(): void {
    const { object, figure } = this.member;
    if (!this.upload?.dress()) this.services.crowd.dress(object, figure ? [] : this.parts, this.tints);
  }

  private async load(version: number): Promise<void> {
    const { appearance } = this.member;
    const { loader, events } = this.services;
    this.failure = undefined;
    if (appearance !== this.applied) this.wholeRetries.reset();
    const wearUpload = (): Promise<unknown> =>
      this.loadUpload(appearance, version).catch((error: Error) => this.report(error, version, appearance));
    // An upload need not wait for the outfit, but one that is taken off stays until the outfit is ready.
    const wearing = appearance.upload ? wearUpload() : undefined;
    const parts = await loader.loadParts(appearance).catch((error: Error) => this.report(error, version));
    if (version !== this.version) return;
    this.applyOutfit(appearance, parts);
    await Promise.all([wearing ?? wearUpload(), this.loadFigure(appearance, version)]);
    if (version !== this.version) return;
    // Nobody misses an outfit under an avatar that shows.
    if (!parts && this.shownAs === 'avatar') this.failure = undefined;
    events.dressed(this.member);
  }

  private async loadUpload(appearance: Appearance, version: number): Promise<void> {
    const id = this.services.hides(this.member) ? undefined : appearance.upload;
    if (id && !this.upload) {
      const uploads = await this.services.loadUploads().catch((error: unknown) => {
        if (version === this.version) this.wholeRetries.schedule(() => void this.refresh());
        throw error;
      });
      if (version !== this.version) return;
      this.upload = (this.uploads = uploads).addWearer(this);
    }
    await this.upload?.wear(id);
  }

  /** `parts` is undefined if they did not load. */
  private applyOutfit(appearance: Appearance, parts: readonly CrowdPart[] | undefined): void {
    const { applied } = this;
    this.applied = appearance;
    if (parts) this.setParts(parts);
    // A new row is fitted afresh, so it is assigned only if something about it may have changed.
    if (
      appearance.build !== applied.build ||
      appearance.mode !== applied.mode ||
      this.rowCap() !== this.rowFit.maxHeight ||
      this.swings() !== this.rowFit.swings
    )
      this.assignRow();
    if (parts || appearance !== applied) this.retries.reset();
    if (!parts) return this.retries.schedule(() => void this.refresh());
    this.tints = appearance.tints;
    this.show();
  }

  private setParts(parts: readonly CrowdPart[]): void {
    this.parts = parts;
    this.partMeasures = undefined;
  }

  private measureParts(): SkinMeasures {
    return (this.partMeasures ??= new SkinMeasures(
      this.services.rows.skeleton,
      this.parts.flatMap(({ levels }) => levels[0].map(({ geometry }) => geometry)),
    ));
  }

  private rowCap(): number {
    const { skeleton } = this.services.rows;
    return this.member.maxHeight * (skeleton.isAdaptive ? capFactor(skeleton, this.measureParts()) : 1);
  }

  private swings(): boolean {
    const { crowd, rows } = this.services;
    return (
      rows.skeleton.springs !== undefined &&
      this.parts.some((part) => crowd.drawsOf(part)[0].batches.some(({ hasExtraBones }) => hasExtraBones))
    );
  }

  private assignRow(): void {
    const { member, services } = this;
    const mode = member.appearance.mode ?? services.rows.skeleton.profile.mode ?? DEFAULT_MODE;
    this.rowFit = { mode, maxHeight: this.rowCap(), swings: this.swings() };
    if (this.upload) this.upload.assign();
    else services.rows.assign(member, this.rowFit);
  }

  private async loadFigure(appearance: Appearance, version: number): Promise<void> {
    const wanted = this.wantedFigure(appearance);
    // A change that keeps the same figure, such as a new tint under a whole avatar, shares the load under way.
    if (wanted?.key !== this.figureLoad?.key) this.cancelFigureLoad();
    if (wanted?.key === this.shownFigure?.key) return;
    if (!wanted) return this.setFigure(undefined);

    this.figureLoad ??= this.startFigureLoad(appearance, wanted);
    const figure = await this.figureLoad.figure.catch((error: Error) => {
      // A failed fetch throws one of these, and a file that is no avatar does not.
      const isDownload = [error, error.cause].some(
        (each) => each instanceof TypeError || each instanceof DOMException,
      );
      if (wanted.isWhole && isDownload && version === this.version)
        this.wholeRetries.schedule(() => ((this.failedWhole = undefined), void this.refresh()));
      return this.report(error, version, wanted.isWhole ? appearance : undefined);
    });
    if (version !== this.version) return;
    this.figureLoad = undefined;
    if (figure) return this.setFigure(figure, wanted);
    if (!wanted.isWhole) return this.setFigure(undefined);
    // Fall back on the outfit, as a figure if the app has asked for one.
    this.failedWhole = appearance;
    return this.loadFigure(appearance, version);
  }

  private wantedFigure(appearance: Appearance): WantedFigure | undefined {
    const { avatar, url, upload, mode } = appearance;
    if (this.wantsWhole && (this.mayBeWhole || this.asSkeleton))
      return { key: JSON.stringify([avatar, url, upload, mode]), isWhole: true };
    return this.asSkeleton ? { key: JSON.stringify(appearance), isWhole: false } : undefined;
  }

  private startFigureLoad(appearance: Appearance, { key, isWhole }: WantedFigure) {
    const abort = new AbortController();
    const signal = AbortSignal.any([abort.signal, AbortSignal.timeout(FIGURE_TIMEOUT_MS)]);
    return {
      key,
      abort,
      figure: this.services.loader.loadFigure(appearance, isWhole, this.services.url, signal),
    };
  }

  private cancelFigureLoad(): void {
    this.figureLoad?.abort.abort();
    // It may be past its download, and so load all the same.
    this.figureLoad?.figure.then(
      (figure) => figure.dispose(),
      () => {},
    );
    this.figureLoad = undefined;
  }

  private setFigure(figure: Figure | undefined, wanted?: WantedFigure): void {
    const { member } = this;
    this.removeFigure();
    member.figure = figure;
    this.shownFigure = wanted;
    this.show();
    if (!figure) return;
    // three.js tests rays against what is hidden too, which is not kept in its pose. False ends that.
    figure.raycast = () => member.object.isShown;
    figure.maxHeight = member.maxHeight;
    figure.firstPerson = member.object.firstPerson;
    this.services.context.scene.add(figure);
    this.update(0);
  }

  private removeFigure(): void {
    this.member.figure?.removeFromParent().dispose();
    this.member.figure = undefined;
  }

  /** The failure of a refresh that has been replaced is of no interest. With `onceFor`, a repeat makes no event. */
  private report(cause: Error, version: number, onceFor?: Appearance): undefined {
    if (version !== this.version) return;
    const { member } = this;
    const error = new Error(`the avatar of member ${member.id} did not load: ${cause.message}`, { cause });
    this.failure = cause;
    if (!onceFor || onceFor !== this.reported) this.services.events.error(Object.assign(error, { member }));
    this.reported = onceFor ?? this.reported;
  }
}
