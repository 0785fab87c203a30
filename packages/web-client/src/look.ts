import type { Appearance } from '@kinroom/core';
import type { Crowd } from './crowd/crowd.ts';
import type { CrowdPart } from './crowd/part-draws.ts';
import type { Stage } from './crowd/warm-up.ts';
import type { ShownMember } from './member.ts';
import type { Figure } from './parts/figure.ts';

/** What a look needs of its room. */
export interface Dresser {
  readonly crowd: Crowd;
  readonly stage: Stage;
  readonly events: { dressed(member: ShownMember): void; error(error: Error): void };
  loadParts(appearance: Appearance): Promise<readonly CrowdPart[]>;
  loadFigure(appearance: Appearance, whole: boolean): Promise<Figure>;
  /** Poses the member by their appearance's build and mode. */
  seat(member: ShownMember): void;
}

/** What one member is drawn with. The old look stays until the new is ready, and an outdated load is dropped. */
export class Look {
  readonly member: ShownMember;
  /** The app has asked for a figure. */
  asSkeleton = false;
  /** They are among the few who may show a whole avatar. */
  mayBeWhole = false;
  private readonly dresser: Dresser;
  private parts: readonly CrowdPart[];
  private tints: Appearance['tints'] = {};
  private seatedAs: Appearance;
  /** What the figure was made from. */
  private figureKey = '';
  /** An appearance whose whole avatar failed is not tried again. */
  private failed: Appearance | undefined;
  private turn = 0;
  private latest = Promise.resolve();

  constructor(member: ShownMember, dresser: Dresser, standIn: readonly CrowdPart[]) {
    this.member = member;
    this.dresser = dresser;
    this.parts = standIn;
    this.seatedAs = member.appearance;
    dresser.crowd.dress(member.object, standIn);
  }

  get wantsWhole(): boolean {
    const { appearance } = this.member;
    return Boolean(appearance.url ?? appearance.avatar) && appearance !== this.failed;
  }

  /** Resolves once the member shows as they now should, or as nearly as they can. Never rejects. */
  async refresh(): Promise<void> {
    let awaited = (this.latest = this.load(++this.turn));
    await awaited;
    while (awaited !== this.latest) await (awaited = this.latest);
  }

  update(seconds: number): void {
    const { figure, object, pose } = this.member;
    if (!figure) return;
    figure.visible = object.visible;
    if (figure.visible) figure.update(pose, seconds);
  }

  dispose(): void {
    this.turn++;
    this.setFigure(undefined, '');
  }

  private async load(turn: number): Promise<void> {
    const { member, dresser } = this;
    const { appearance } = member;
    const report = (cause: Error): undefined => {
      const message = `the avatar of member ${member.id} did not load: ${cause.message}`;
      if (turn === this.turn) dresser.events.error(Object.assign(new Error(message, { cause }), { member }));
    };
    const parts = await dresser.loadParts(appearance).catch(report);
    if (turn !== this.turn) return;
    if (parts) [this.parts, this.tints] = [parts, appearance.tints];
    if (appearance.build !== this.seatedAs.build || appearance.mode !== this.seatedAs.mode)
      dresser.seat(member);
    this.seatedAs = appearance;

    const whole = this.wantsWhole && (this.mayBeWhole || this.asSkeleton);
    const { avatar, url, mode } = appearance;
    const key = whole || this.asSkeleton ? JSON.stringify(whole ? [avatar, url, mode] : appearance) : '';
    if (key !== this.figureKey) {
      this.show();
      const figure = key === '' ? undefined : await dresser.loadFigure(appearance, whole).catch(report);
      if (turn !== this.turn) return figure?.dispose();
      if (whole && !figure) {
        this.failed = appearance;
        return this.load(turn);
      }
      this.setFigure(figure, figure ? key : '');
    }
    this.show();
    dresser.events.dressed(member);
  }

  private show(): void {
    const { object, figure } = this.member;
    this.dresser.crowd.dress(object, figure ? [] : this.parts, this.tints);
  }

  private setFigure(figure: Figure | undefined, key: string): void {
    const { member } = this;
    member.figure?.removeFromParent().dispose();
    member.figure = figure;
    this.figureKey = key;
    if (!figure) return;
    figure.firstPerson = member.object.firstPerson;
    this.dresser.stage.scene.add(figure);
    this.update(0);
  }
}
