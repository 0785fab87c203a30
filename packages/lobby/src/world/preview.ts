import { Pose } from '@kinroom/core/public';
import { Figure, type Appearance } from '@kinroom/web-client';
import { Box3, Group } from 'three';
import { prefersStillness } from '../page/dom.ts';
import { serverUrl } from '../visit/page-url.ts';
import { buildMotion } from '../visit/pose-builder.ts';
import type { SavedUpload } from '../visit/settings.ts';
import type { Visit } from '../visit/visit.ts';
import { HEARTH_X } from './floor-plan.ts';
import type { World } from './world.ts';

const IDLE_SECONDS = 6;
const RADIANS_A_PIXEL = 0.012;

/** The visitor's outfit or upload by the fire, before they join. It waves, then stands at ease; dragging turns it. */
export class Preview extends Group {
  /** How tall it is drawn, in metres. */
  height = 0;
  private readonly world: World;
  private readonly visit: Visit;
  private readonly pose = new Pose();
  private readonly idle = buildMotion(IDLE_SECONDS, (body, t) => {
    const sway = Math.sin((2 * Math.PI * t) / IDLE_SECONDS);
    const blink = Math.max(0, 1 - 9 * Math.abs((t % 3) - 1.8));
    body.trunk(7 * sway, Math.sin(2 * t), 2 * sway);
    body.head(10 * sway, 0, -4 * sway);
    body.smile(0.45);
    body.face({ eyeBlinkLeft: blink, eyeBlinkRight: blink });
  });
  private figure: Figure | undefined;
  private shown: Appearance | SavedUpload | undefined;
  private seconds = 0;
  private lastTime = 0;

  constructor(world: World, visit: Visit) {
    super();
    this.world = world;
    this.visit = visit;
    this.position.set(HEARTH_X + 1.15, 0, -2.4);
    world.scene.add(this);
    let lastX = 0;
    world.renderer.domElement.addEventListener('pointerdown', ({ clientX }) => (lastX = clientX));
    world.renderer.domElement.addEventListener('pointermove', ({ buttons, clientX }) => {
      if (buttons && this.visible) this.rotation.y += (clientX - lastX) * RADIANS_A_PIXEL;
      lastX = clientX;
    });
  }

  update(time: number): void {
    const { visit, pose } = this;
    const elapsed = prefersStillness() ? 0 : Math.min((time - this.lastTime) / 1000, 0.1);
    this.lastTime = time;
    this.visible = !visit.room;
    if (!this.visible) return;
    const wanted = visit.upload ?? visit.worn;
    if (wanted && wanted !== this.shown && visit.phase === 'welcome')
      void visit.attempt(() => this.dress(wanted));
    if (!this.figure) return;
    const wave = visit.emotes[0].motion();
    const seconds = (this.seconds += elapsed);
    if (seconds < wave.seconds) wave.sample(seconds, pose);
    else this.idle.sample((seconds - wave.seconds) % IDLE_SECONDS, pose);
    this.figure.update(pose, elapsed);
  }

  private outfitFigure(worn: Appearance): Promise<Figure> {
    const wardrobe = this.visit.wardrobe!;
    const url = wardrobe.avatarUrl(worn);
    const profile = wardrobe.manifest.avatars.find(({ id }) => id === worn.avatar)?.profile;
    return url
      ? Figure.whole(url, { renderer: this.world.renderer, profile, mode: worn.mode })
      : Figure.dressed(wardrobe, worn);
  }

  private async dress(worn: Appearance | SavedUpload): Promise<void> {
    this.shown = worn;
    const { renderer, scene, camera } = this.world;
    const figure = await ('reference' in worn
      ? Figure.uploaded(serverUrl(), worn.reference, { renderer }).catch((error: Error) =>
          this.visit.avatars.explain(worn, error),
        )
      : this.outfitFigure(worn));
    if (!figure) return;
    await renderer.compileAsync(figure, camera, scene);
    if (this.shown !== worn) return figure.dispose();
    figure.update(new Pose());
    figure.updateMatrixWorld(true);
    this.height = new Box3().setFromObject(figure, true).max.y;
    // A new avatar waves.
    if ('reference' in worn) this.seconds = 0;
    this.figure?.dispose();
    this.add((this.figure = figure));
  }
}
