import type { PointerTarget } from '@kinroom/web-client';
import { Mesh, MeshBasicMaterial, PlaneGeometry } from 'three';
import type { Panel } from './panel.ts';

/** Makes panels' buttons work for the pointers, and lights the one that each hand is on. */
export class PanelButtons {
  private readonly glow = new MeshBasicMaterial({ transparent: true, opacity: 0.1, depthWrite: false });
  private readonly highlights = [0, 1].map(() =>
    Object.assign(new Mesh(new PlaneGeometry(), this.glow), { renderOrder: 1 }),
  );

  targetFor(panel: Panel): PointerTarget {
    return {
      pushable: true,
      select({ point }) {
        const button = panel.buttonAt(point);
        button?.press?.();
        return button !== undefined;
      },
      hover: ({ point, side }) => {
        const button = panel.buttonAt(point);
        if (!button) return;
        const highlight = this.highlights[side];
        if (highlight.parent !== panel) panel.add(highlight);
        highlight.visible = true;
        panel.centreOf(button.box, highlight.position).z = 0.001;
        highlight.scale.set(button.box[2] - 10, button.box[3] - 10, 1).multiplyScalar(panel.metresAPixel);
      },
    };
  }

  /** Call before the pointers' update. */
  clear(): void {
    for (const highlight of this.highlights) highlight.visible = false;
  }
}
