import type { Member } from '@kinroom/web-client';
import { PHRASES } from '../visit/chat.ts';
import type { OutfitChoice } from '../visit/outfit.ts';
import { isolated, nameOf, type Visit } from '../visit/visit.ts';
import { HEADSET_COLOURS } from '../world/floor-plan.ts';
import {
  GAP,
  INNER_WIDTH,
  LABEL_WIDTH,
  MARGIN,
  ROW_HEIGHT,
  across,
  cell,
  labelled,
  note,
  toggle,
  type Cell,
  type MenuRow,
} from './menu-rows.ts';

const MOST_SWATCHES = 10;
const MOST_LINES = 20;

const MICROPHONE_ACTIONS = {
  off: 'Turn on microphone',
  starting: 'Starting…',
  live: 'Mute',
  muted: 'Unmute',
  silenced: 'Muted by a moderator',
};

function home(visit: Visit, leaveVr: () => void): MenuRow[] {
  const { personalSpace, nameTags } = visit.settings.comfort;
  const { seating } = visit;
  const bridge = visit.room?.bridge.state ?? 'unpaired';
  return [
    across(
      { label: MICROPHONE_ACTIONS[visit.microphone], press: () => void visit.toggleMicrophone() },
      seating.isSitting
        ? { label: 'Stand up', press: () => void seating.stand() }
        : { label: 'Take a seat', press: () => void seating.sit() },
      { label: 'Recalibrate', press: () => visit.recalibrate() },
    ),
    across(
      toggle('Seated', visit.seated, (isOn) => visit.setSeated(isOn)),
      toggle('Personal space', personalSpace, (isOn) => visit.setComfort({ personalSpace: isOn })),
    ),
    across(
      toggle('Name tags', nameTags, (isOn) => visit.setComfort({ nameTags: isOn })),
      toggle('Figures', visit.showsFigures, (isOn) => visit.showFigures(isOn)),
    ),
    across(
      bridge === 'unpaired'
        ? { label: 'Pair a bridge', press: () => void visit.pair() }
        : {
            label: bridge === 'paired' ? 'Unpair the bridge' : 'Stop pairing',
            press: () => void visit.unpair(),
          },
      { label: 'Leave VR', press: leaveVr },
    ),
    visit.pairingCode
      ? across({ label: `kinroom bridge --pair ${visit.pairingCode}`, size: 48, align: 'center' })
      : note(
          'To sit, point at a seat and select it. To hold a mug, the ball or the staff, close a fist or the grip button on it.',
        ),
  ];
}

function outfitRow(visit: Visit, choice: OutfitChoice): MenuRow {
  const { label, options, isColour } = choice;
  const at = options.findIndex(({ value }) => value === choice.valueIn(visit.worn!));
  const pick = (index: number) => () =>
    void visit.wear(choice.wish(options.at(index % options.length)!.value));
  if (isColour && options.length <= MOST_SWATCHES) {
    return labelled(
      label,
      options.map((option, i) => ({
        label: option.label,
        swatch: option.value,
        isChosen: i === at,
        press: pick(i),
      })),
    );
  }
  return (y) => [
    ...labelled(label, [])(y),
    { label: '‹', size: 56, press: pick(at - 1), box: [MARGIN + LABEL_WIDTH, y, 130, ROW_HEIGHT] },
    {
      label: options[at]?.label ?? 'Your own',
      align: 'center',
      box: [MARGIN + LABEL_WIDTH + 140, y, INNER_WIDTH - LABEL_WIDTH - 280, ROW_HEIGHT],
    },
    { label: '›', size: 56, press: pick(at + 1), box: [MARGIN + INNER_WIDTH - 130, y, 130, ROW_HEIGHT] },
  ];
}

function outfit(visit: Visit): MenuRow[] {
  const { avatars } = visit;
  const uploads = avatars.all.map((upload): MenuRow => (y) => {
    const isWorn = visit.upload === upload;
    return [
      { label: upload.name, box: [MARGIN, y, cell(y, 3, 4)[0] - MARGIN - GAP, ROW_HEIGHT] },
      {
        label: isWorn ? 'Take off' : 'Wear',
        isChosen: isWorn,
        press: () => void avatars.wear(isWorn ? undefined : upload),
        box: cell(y, 3, 4),
      },
    ];
  });
  if (!visit.worn) return [...uploads, note('The wardrobe has not loaded.')];
  return [...uploads, ...visit.outfitChoices.map((choice) => outfitRow(visit, choice))];
}

function stateOf({ blocked, away, muted, microphone, speaking }: Member): string {
  if (blocked || away) return blocked ? 'blocked' : 'away';
  if (muted || microphone === 'muted') return 'muted';
  return speaking ? 'speaking' : microphone === 'off' ? 'no mic' : '';
}

function people(visit: Visit): MenuRow[] {
  const row =
    (person: { identity: string; name: string }, state: string, isBlocked: boolean): MenuRow =>
    (y) => [
      { label: nameOf(person), size: 36, box: [MARGIN, y, 540, ROW_HEIGHT] },
      {
        label: state,
        size: 28,
        colour: HEADSET_COLOURS.quiet,
        align: 'right',
        box: [MARGIN + 550, y, 150, ROW_HEIGHT],
      },
      {
        label: isBlocked ? 'Unblock' : 'Block',
        press: () => void visit.setBlocked(person, !isBlocked),
        box: cell(y, 3, 4),
      },
    ];
  const hiding =
    (member: Member): MenuRow =>
    (y) => {
      const isHidden = visit.isAvatarHidden(member);
      const [name, state, block] = row(member, stateOf(member), member.blocked)(y);
      return [
        { ...name, box: [MARGIN, y, 310, ROW_HEIGHT] },
        { ...state, box: [MARGIN + 320, y, 150, ROW_HEIGHT] },
        {
          label: isHidden ? 'Show avatar' : 'Hide avatar',
          size: 28,
          press: () => visit.hideAvatar(member, !isHidden),
          box: cell(y, 2, 4),
        },
        block,
      ];
    };
  const hidesUploads = visit.settings.hideUploads === true;
  const rows = [
    ...(visit.avatars.mostBytes && visit.people.length > 0
      ? [across(toggle('Hide uploaded avatars', hidesUploads, (isOn) => visit.hideUploads(isOn)))]
      : []),
    ...visit.people.map((member) =>
      visit.canHideAvatar(member) ? hiding(member) : row(member, stateOf(member), member.blocked),
    ),
    ...[...(visit.room?.spectators.values() ?? [])].map((spectator) =>
      row(spectator, 'watching', visit.room!.blocks.includes(spectator.identity)),
    ),
    ...visit.absentBlocks.map((block) => row(block, 'not here', true)),
  ];
  return rows.length > 0 ? rows : [note('Nobody else is here.')];
}

/** The newest line comes first. */
function chat(visit: Visit): MenuRow[] {
  const lines = (visit.chat?.lines ?? []).slice(-MOST_LINES).reverse();
  const rows = lines.map((line) =>
    across({ label: `${isolated(nameOf(line))}: ${isolated(line.text)}`, size: 26 }),
  );
  return rows.length > 0 ? rows : [note('Nobody has written anything. Send a phrase under Say.')];
}

function say(visit: Visit): MenuRow[] {
  const cells = PHRASES.map((label) => ({ label, press: () => void visit.sendText(label) }));
  return [0, 3, 6].map((first) => across(...cells.slice(first, first + 3)));
}

const STICKS = {
  teleport: 'Controllers: push a stick forward to aim, and let go to jump. Push it sideways to turn.',
  smooth: 'Controllers: the left stick walks. The right one turns, or jumps if you push it forward.',
};
const LEFT_HAND = {
  teleport: 'Left hand, palm down: hold your thumb on your middle finger to aim, and let go to jump.',
  smooth: 'Left hand, palm down: hold your thumb on your middle finger, and pull the way you want to walk.',
};

function moving(visit: Visit): MenuRow[] {
  const { movement, turnDegrees, vignette } = visit.settings.comfort;
  const way = (label: string, value: typeof movement): Cell => ({
    label,
    isChosen: movement === value,
    press: () => visit.setComfort({ movement: value }),
  });
  return [
    across(
      way('Teleport', 'teleport'),
      way('Smooth', 'smooth'),
      toggle('Vignette', vignette, (isOn) => visit.setComfort({ vignette: isOn })),
    ),
    across(
      ...([30, 45, 90] as const).map((degrees) => ({
        label: `Turn ${degrees}°`,
        isChosen: turnDegrees === degrees,
        press: () => visit.setComfort({ turnDegrees: degrees }),
      })),
    ),
    note(STICKS[movement]),
    note(LEFT_HAND[movement]),
    note('Right hand, palm down: hold your thumb on your middle finger, and pull sideways to turn.'),
  ];
}

export const PAGES = { Home: home, Chat: chat, Say: say, Outfit: outfit, People: people, Moving: moving };
