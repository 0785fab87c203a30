import type { XrInputs } from '@kinroom/web-client';
import type { Visit } from '../visit/visit.ts';
import { HEADSET_COLOURS } from '../world/floor-plan.ts';
import { PAGES } from './menu-pages.ts';
import { GAP, INNER_WIDTH, MARGIN, ROW_HEIGHT, cell, type MenuRow } from './menu-rows.ts';
import { ModeratorPages } from './moderator-pages.ts';
import { Panel, type Item } from './panel.ts';
import { placeBefore } from './placing.ts';

const METRES_AWAY = 0.5;
const METRES_WIDE = 0.46;
const PITCH = -0.3;
/** Metres. Walking this far from the menu closes it. */
const CLOSE_METRES = 1.3;
const ROWS = 5;
const TABS_Y = 92;
const ROWS_Y = TABS_Y + ROW_HEIGHT + 2 * GAP;
const FOOT_Y = ROWS_Y + ROWS * (ROW_HEIGHT + GAP);

export const MICROPHONE_STATES = {
  off: 'Microphone off',
  starting: 'Microphone starting…',
  live: 'Microphone on',
  muted: 'Muted',
  silenced: 'Muted by a moderator',
};

type Tab = keyof typeof PAGES;

/** The visit's menu, within reach of a fingertip. */
export class Menu extends Panel {
  private readonly visit: Visit;
  private readonly leaveVr: () => void;
  private readonly moderating: ModeratorPages;
  private tab: Tab = 'Home';
  private page = 0;
  private isStale = true;

  constructor(visit: Visit, leaveVr: () => void) {
    super('menu', INNER_WIDTH + 2 * MARGIN, FOOT_Y + ROW_HEIGHT + 2 * GAP, METRES_WIDE);
    this.visit = visit;
    this.leaveVr = leaveVr;
    this.moderating = new ModeratorPages(visit, (isNewPage) =>
      this.turnTo(this.tab, isNewPage ? 0 : this.page),
    );
    visit.onChange(() => (this.isStale = true));
  }

  toggle({ head, heading }: XrInputs): void {
    this.visible = !this.visible;
    this.moderating.close();
    placeBefore(this, head, heading, PITCH, METRES_AWAY);
  }

  update({ head }: XrInputs): void {
    if (this.position.distanceTo(head) > CLOSE_METRES) this.visible = false;
    if (!this.visible || !this.isStale) return;
    this.isStale = false;
    this.show([...this.header(), ...this.body()]);
  }

  private header(): Item[] {
    const { status, phase, microphone } = this.visit;
    const tabs = Object.keys(PAGES) as Tab[];
    return [
      {
        label: status,
        colour: phase === 'present' ? HEADSET_COLOURS.quiet : HEADSET_COLOURS.danger,
        box: cell(10, 0, 2),
      },
      {
        label: MICROPHONE_STATES[microphone],
        colour: microphone === 'live' ? HEADSET_COLOURS.speaking : HEADSET_COLOURS.danger,
        align: 'right',
        box: cell(10, 1, 2),
      },
      ...tabs.map((tab, column) => ({
        label: tab,
        size: 30,
        isChosen: tab === this.tab,
        press: () => (this.moderating.close(), this.turnTo(tab, 0)),
        box: cell(TABS_Y, column, tabs.length + 1),
      })),
      {
        label: 'Close',
        press: () => (this.visible = false),
        box: cell(TABS_Y, tabs.length, tabs.length + 1),
      },
    ];
  }

  private body(): Item[] {
    const { visit, tab } = this;
    const rows = this.rows();
    const pages = Math.ceil(rows.length / ROWS);
    const page = (this.page = Math.max(0, Math.min(this.page, pages - 1)));
    const items = rows
      .slice(page * ROWS, (page + 1) * ROWS)
      .flatMap((row, index) => row(ROWS_Y + index * (ROW_HEIGHT + GAP)));
    const more = cell(FOOT_Y, 3, 4);
    if (pages > 1)
      items.push({
        label: `More ${page + 1}/${pages}`,
        press: () => this.turnTo(tab, (page + 1) % pages),
        box: more,
      });
    const width = pages > 1 ? more[0] - MARGIN - GAP : INNER_WIDTH;
    return [
      ...items,
      {
        label: visit.notice,
        colour: HEADSET_COLOURS.accent,
        size: 28,
        box: [MARGIN, FOOT_Y, width, ROW_HEIGHT],
      },
    ];
  }

  private rows(): MenuRow[] {
    const rows = PAGES[this.tab](this.visit, this.leaveVr);
    return this.tab === 'People' ? this.moderating.rows(rows) : rows;
  }

  private turnTo(tab: Tab, page: number): void {
    [this.tab, this.page, this.isStale] = [tab, page, true];
  }
}
