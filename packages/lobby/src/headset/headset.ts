import { Locomotion, type Pointers, type XrInputs } from '@kinroom/web-client';
import { Group, type Vector3 } from 'three';
import type { Visit } from '../visit/visit.ts';
import { isWalkable } from '../world/floor-plan.ts';
import type { World } from '../world/world.ts';
import { Banner } from './banner.ts';
import { Menu } from './menu.ts';
import { PanelButtons } from './panel-buttons.ts';
import { WristButton } from './wrist-button.ts';

/** The lobby's controls inside an XR session. */
export class Headset {
  readonly inputs: XrInputs;
  /** What shows only in a session. It is in the player rig's space, as the inputs are. */
  readonly space = Object.assign(new Group(), { name: 'headset', visible: false });
  private readonly visit: Visit;
  private readonly pointers: Pointers;
  private readonly locomotion: Locomotion;
  private readonly menu: Menu;
  private readonly banner: Banner;
  private readonly wristButton = new WristButton(() => this.menu.toggle(this.inputs));
  private readonly buttons = new PanelButtons();
  /** Where the visitor stood on the page, until the head is first tracked. */
  private entrance: Vector3 | undefined;
  private wasMenuDown = false;

  constructor(world: World, visit: Visit, inputs: XrInputs, pointers: Pointers) {
    const { renderer, playerRig } = world;
    this.visit = visit;
    this.inputs = inputs;
    this.pointers = pointers;
    this.locomotion = new Locomotion(inputs, playerRig, { isWalkable });
    this.menu = new Menu(visit, () => void visit.attempt(() => renderer.xr.getSession()?.end()));
    this.banner = new Banner(visit);
    pointers.targets.set(this.menu, this.buttons.targetFor(this.menu));
    pointers.targets.set(this.wristButton, { ...this.buttons.targetFor(this.wristButton), side: 1 });
    playerRig.add(this.space.add(this.menu, this.banner, this.wristButton));
    renderer.xr.addEventListener('sessionstart', () => {
      // A seat places the view itself.
      this.entrance = visit.room?.me.seat ? undefined : playerRig.position.clone();
      this.banner.greet();
    });
    renderer.xr.addEventListener('sessionend', () => (this.menu.visible = false));
  }

  /** Call after the inputs' update. It moves the player rig, so call it before the pointers' and the room's. */
  update(): void {
    const { inputs, locomotion, menu, visit } = this;
    const { movement, turnDegrees, vignette } = visit.settings.comfort;
    this.space.visible = inputs.isActive;
    if (inputs.isActive) {
      if (this.entrance) locomotion.putHeadOver(this.entrance);
      this.entrance = undefined;
      const isMenuDown = inputs.hands[0].isMenuDown || inputs.hands[1].isMenuDown;
      if (isMenuDown && !this.wasMenuDown) menu.toggle(inputs);
      this.wasMenuDown = isMenuDown;
      this.wristButton.update(inputs, visit.room?.me);
      menu.update(inputs);
      this.banner.update(inputs, menu.visible, inputs.seconds);
    }
    this.buttons.clear();
    this.pointers.showsMisses = menu.visible;
    locomotion.options.movement = movement;
    locomotion.options.turnDegrees = turnDegrees;
    locomotion.options.vignette = vignette;
    locomotion.update(visit.room);
    // The banner would hide the landing mark.
    if (locomotion.isAiming) this.banner.visible = false;
  }
}
