import type { Appearance, AppearanceWish, Room } from '@kinroom/web-client';

type Choice = readonly [value: string, label: string];

/** Fills a panel with the choices that the room's wardrobe offers. */
export function offerOutfits(panel: HTMLElement, room: Room, say: (text: string) => void): void {
  if (!room.wardrobe) return;
  const { slots, parts, tints, builds, avatars } = room.wardrobe.manifest;
  const refreshers: ((worn: Appearance) => void)[] = [];
  const refresh = (): void => refreshers.forEach((show) => show(room.me.appearance));
  const wear = (wish: AppearanceWish): void =>
    void room
      .wear(wish)
      .catch((error: Error) => say(error.message))
      .then(refresh);

  const addMenu = (
    name: string,
    choices: readonly Choice[],
    read: (worn: Appearance) => string | undefined,
    wish: (value: string) => AppearanceWish,
  ): void => {
    if (choices.length < 2) return;
    const menu = document.createElement('select');
    menu.append(...choices.map(([value, label]) => new Option(label, value)));
    menu.addEventListener('change', () => wear(wish(menu.value)));
    refreshers.push((worn) => (menu.value = read(worn) ?? ''));
    panel.appendChild(document.createElement('label')).append(name, menu);
  };

  const addColours = (tint: string): void => {
    const group = Object.assign(document.createElement('div'), {
      role: 'group',
      ariaLabel: `${tint} colour`,
    });
    for (const colour of tints[tint].map((offered) => offered.toLowerCase())) {
      const swatch = Object.assign(document.createElement('button'), { ariaLabel: colour });
      swatch.style.background = colour;
      swatch.addEventListener('click', () => wear({ tints: { [tint]: colour } }));
      refreshers.push((worn) => (swatch.ariaPressed = String(worn.tints[tint] === colour)));
      group.append(swatch);
    }
    panel.append(group);
  };

  const choiceOf = ({ id, label }: { id: string; label?: string }): Choice => [id, label ?? id];
  addMenu(
    'avatar',
    [['', 'Outfit'], ...avatars.map(choiceOf)],
    (worn) => worn.avatar,
    (id) => ({ avatar: id || null }),
  );
  addMenu(
    'build',
    Object.keys(builds).map((id) => choiceOf({ id })),
    (worn) => worn.build,
    (build) => ({ build }),
  );
  const uncoloured = new Set(Object.keys(tints));
  for (const { name, optional } of slots) {
    const offered = parts.filter(({ slot }) => slot === name);
    const choices: Choice[] = [...(optional ? [['', 'None'] as const] : []), ...offered.map(choiceOf)];
    addMenu(
      name,
      choices,
      (worn) => worn.parts[name],
      (id) => ({ parts: { [name]: id || null } }),
    );
    for (const { tint } of offered) if (tint && uncoloured.delete(tint)) addColours(tint);
  }
  refresh();
  panel.hidden = false;
}
