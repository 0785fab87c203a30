import {
  PLACE_INTERVAL_MS,
  Place,
  Pose,
  StreamDecoder,
  Tier,
  type Appearance,
  type BundleReader,
  type Codebook,
  type RosterEntry,
  type Shape,
} from '@kinroom/core';
import { Playout } from '../playout/playout.ts';
import { poseAtPlace } from '../playout/stand-in.ts';

const decoded = new Pose();
const place = new Place();

/** Someone else in the room. */
export class Peer implements RosterEntry {
  readonly id: number;
  readonly name: string;
  appearance: Appearance;
  /** Made when their first frame comes. */
  playout: Playout | undefined;
  private readonly decoders: (StreamDecoder | undefined)[] = [];
  private shape: Shape | undefined;

  constructor({ id, name, appearance }: RosterEntry) {
    this.id = id;
    this.name = name;
    this.appearance = appearance;
  }

  /** Decodes one entry of a bundle. The pose is valid until any peer's next. */
  decode({ tier, isKey, bytes, from, end }: BundleReader, books: readonly Codebook[]): Pose | undefined {
    if (tier === Tier.place) poseAtPlace(decoded, place.read(bytes.subarray(from, end)), this.shape);
    else {
      const decoder = (this.decoders[tier] ??= new StreamDecoder(books[tier]));
      if (!decoder.decode(isKey, bytes, from, end)) return undefined;
      decoder.state.toPose(decoded);
    }
    this.shape = decoded.shape;
    return decoded;
  }

  /** `pace` is how many near frames apart the room has senders send. */
  play(
    pose: Pose,
    { tier, time, isKey }: BundleReader,
    books: readonly Codebook[],
    pace: number,
    now: number,
  ): void {
    const intervalMs = Math.max(books[tier]?.frameMs ?? PLACE_INTERVAL_MS, pace * books[Tier.near].frameMs);
    const isEntry = isKey || (tier === Tier.place && this.playout?.tier !== Tier.place);
    (this.playout ??= new Playout()).add(pose, tier, intervalMs, time, now, isEntry);
  }
}
