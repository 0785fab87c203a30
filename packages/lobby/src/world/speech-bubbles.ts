import type { NameTags } from '@kinroom/web-client';
import { MathUtils, Vector3 } from 'three';
import { Panel } from '../headset/panel.ts';
import type { ChatLine } from '../visit/chat.ts';
import { isolated, type Visit } from '../visit/visit.ts';
import { UNMIRRORED_LAYER } from './floor-plan.ts';
import type { World } from './world.ts';

const MOST_BUBBLES = 6;
const SIZE = { width: 640, height: 180, metres: 0.8 };
/** A line shows for this long, and longer for each character. */
const SHOWN_MS = { least: 5000, each: 50 };

const eyes = new Vector3();

/** Each person's latest line over their head, for the latest few who wrote. */
export class SpeechBubbles {
  private readonly world: World;
  private readonly visit: Visit;
  private readonly tags: NameTags;
  private readonly bubbles: { panel: Panel; line?: ChatLine }[] = [];

  constructor(world: World, visit: Visit, tags: NameTags) {
    this.world = world;
    this.tags = tags;
    this.visit = visit;
    visit.onChange(() => this.assign());
  }

  /** Call after the name tags' update. */
  update(): void {
    this.world.camera.getWorldPosition(eyes);
    for (const { panel, line } of this.bubbles) {
      const member = line && this.isShowing(line) ? line.member : undefined;
      panel.visible = !!member && member.hasPose && member.object.visible && !member.intruding;
      if (!member) continue;
      // On a screen no nearer tag covers it. In a headset that would be at odds with the depth that the eyes see.
      panel.material.depthTest = this.world.renderer.xr.isPresenting;
      const { position } = panel;
      const distance = member.anchor('headTop').getWorldPosition(position).distanceTo(eyes) / member.scale;
      const size = member.scale * MathUtils.clamp(distance / 2.5, 0.7, 2.4);
      const tag = Math.max(this.tags.heightOver(member), 0.07 * member.scale) + 0.02 * member.scale;
      position.y += tag + (size * SIZE.height * panel.metresAPixel) / 2;
      panel.scale.setScalar(size);
      panel.rotation.y = Math.atan2(eyes.x - position.x, eyes.z - position.z);
    }
  }

  private isShowing({ member, text, time }: ChatLine): boolean {
    const isFresh = performance.now() - time < SHOWN_MS.least + SHOWN_MS.each * text.length;
    return isFresh && !member.muted && this.visit.room?.members.get(member.id) === member;
  }

  private assign(): void {
    const { bubbles } = this;
    const lines = this.visit.chat?.lines.filter((line) => this.isShowing(line)) ?? [];
    const latest = lines.filter((line) => lines.findLast(({ member }) => member === line.member) === line);
    const wanted = new Set(latest.slice(-MOST_BUBBLES));
    for (const bubble of bubbles) if (bubble.line && !wanted.delete(bubble.line)) bubble.line = undefined;
    for (const line of wanted) {
      const bubble = bubbles.find((each) => !each.line) ?? this.addBubble();
      bubble.line = line;
      const size = line.text.length < 20 ? 56 : line.text.length < 50 ? 44 : 30;
      bubble.panel.show([
        {
          label: isolated(line.text),
          size,
          align: 'center',
          box: [24, 12, SIZE.width - 48, SIZE.height - 24],
        },
      ]);
    }
  }

  private addBubble(): SpeechBubbles['bubbles'][number] {
    const panel = new Panel('speech bubble', SIZE.width, SIZE.height, SIZE.metres);
    panel.layers.set(UNMIRRORED_LAYER);
    panel.renderOrder = 1;
    panel.raycast = () => {};
    this.world.scene.add(panel);
    return this.bubbles[this.bubbles.push({ panel }) - 1];
  }
}
