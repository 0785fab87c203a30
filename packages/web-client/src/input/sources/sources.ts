import { allFinite } from '@kinroom/core';
import {
  THE_REST,
  checkedPriority,
  checkedSubject,
  readPreset,
  writePreset,
  type SourcePreset,
} from './preset.ts';
import { SUBJECTS, type LiveSource, type Subject, type TrackedPoint } from './source.ts';

export const MICROPHONE = 'microphone';

/** The events about tracking sources, of a `Room` or a `TrackedAvatar`. */
export interface SourceEvents {
  /** The body, the face or the eyes now come from another source, or from none. */
  source: { subject: Subject; name: string | undefined };
  /** Something failed in the background, such as a source that threw or a microphone that did not start. */
  error: Error;
}

export type EmitSourceEvent = <Type extends keyof SourceEvents>(
  type: Type,
  value: SourceEvents[Type],
) => void;

interface Entry {
  readonly name: string;
  readonly source: LiveSource;
  readonly supports: Record<Subject, boolean>;
  wasReported: boolean;
  isSkipped?: boolean;
}

const POINTS = ['head', 'leftHand', 'rightHand'] as const;
export type HandPoint = 'leftHand' | 'rightHand';

const isFinitePoint = ({ position, confidence }: TrackedPoint): boolean =>
  Number.isFinite(position[0] + position[1] + position[2] + confidence);

/**
 * Everything that tracks the wearer, as `room.sources`. Each subject (`body`, `face` and `eye`) comes from
 * the first source in its priority list that has it. `webxr`, `desktop` and `microphone` are built in.
 * @example
 * ```ts
 * room.sources.setPriority('face', ['microphone', '*']); // prefer lip sync to a tracked face
 * room.on('source', ({ subject, name }) => console.log(`${subject} comes from ${name ?? 'nothing'}`));
 * ```
 */
export class Sources {
  /** @internal Whether any source has been added beside the devices and the microphone. */
  hasOthers = false;
  private readonly chosen: Record<Subject, string | undefined> = {
    body: undefined,
    face: undefined,
    eye: undefined,
  };
  private priorities: SourcePreset['priority'] = {
    body: [THE_REST, 'webxr', 'desktop'],
    face: [THE_REST, 'webxr', MICROPHONE],
    eye: [THE_REST, 'webxr'],
  };
  /** The newest first. Replaced at each change, so that a source may remove itself while it is polled. */
  private entries: readonly Entry[] = [];
  private readonly ranked: Record<Subject, Entry[]> = { body: [], face: [], eye: [] };
  private readonly devices: readonly LiveSource[];
  private readonly emit: EmitSourceEvent;

  /** @internal `devices` are the camera and the headset. One always has the head, so they cannot be removed. */
  constructor(devices: readonly LiveSource[], emit: EmitSourceEvent) {
    this.devices = devices;
    this.emit = emit;
    for (const device of devices) this.add(device);
  }

  /** The name of the source that each subject came from in the last frame. */
  get active(): Readonly<Record<Subject, string | undefined>> {
    return this.chosen;
  }

  /** Each source, with the subjects that it had in the last frame. */
  list(): { name: string; subjects: Subject[] }[] {
    return this.entries.map(({ name, supports }) => ({
      name,
      subjects: SUBJECTS.filter((subject) => supports[subject]),
    }));
  }

  /** The source of this name, if there is one. */
  get(name: string): LiveSource | undefined {
    return this.entries.find((entry) => entry.name === name)?.source;
  }

  /** Adds a source. Its face and eyes count only while `share` allows them. Throws if its name is taken. */
  add(source: LiveSource): void {
    const { name } = Object(source) as Partial<LiveSource>;
    if (typeof name !== 'string' || name === '' || name === THE_REST)
      throw new TypeError(`a source needs a name, other than "${THE_REST}"`);
    if (typeof source.supports !== 'function' || !(source.pose?.data instanceof Float64Array))
      throw new TypeError(
        `the source ${JSON.stringify(name)} needs a Pose as "pose" and a function "supports"`,
      );
    if (this.get(name)) throw new Error(`there is already a source named ${JSON.stringify(name)}`);
    const supports = { body: false, face: false, eye: false };
    this.entries = [{ name, source, supports, wasReported: false }, ...this.entries];
    this.hasOthers ||= name !== MICROPHONE && !this.isDevice(source);
    this.rank();
  }

  /**
   * Removes a source, and returns whether it was there. Its place in the priority lists is kept. Throws for
   * `webxr` and `desktop`.
   */
  remove(source: LiveSource | string): boolean {
    const entry = this.entries.find((other) => other.source === source || other.name === source);
    if (!entry) return false;
    if (this.isDevice(entry.source)) throw new Error(`the source "${entry.name}" cannot be removed`);
    this.entries = this.entries.filter((other) => other !== entry);
    this.rank();
    return true;
  }

  /** A copy of the subject's priority list, the most preferred source first. */
  priority(subject: Subject): string[] {
    return [...this.priorities[checkedSubject(subject)]];
  }

  /**
   * Sets the subject's priority list. The sources need not be there yet, and `*` stands for all that are not
   * named.
   */
  setPriority(subject: Subject, names: readonly string[]): void {
    this.priorities[checkedSubject(subject)] = checkedPriority(subject, names);
    this.rank();
  }

  /** The priority lists as plain JSON, for `restore` or for `joinRoom`'s `preset`. */
  save(): SourcePreset {
    return writePreset(this.priorities);
  }

  /** Takes what `save` gave, or its JSON text. Throws, changing nothing, for a bad one. */
  restore(preset: SourcePreset | string): void {
    this.priorities = readPreset(preset);
    this.rank();
  }

  /** @internal */
  isDevice(source: LiveSource): boolean {
    return this.devices.includes(source);
  }

  /** @internal Brings every source up to this frame. */
  poll(time: number, xrFrame: XRFrame | undefined): void {
    for (const entry of this.entries) {
      const { source, supports } = entry;
      try {
        source.update?.(time, xrFrame);
        for (const subject of SUBJECTS) supports[subject] = source.supports(subject);
        const { pose, points } = source;
        entry.isSkipped = false;
        for (const name of POINTS)
          if (points?.[name] && !isFinitePoint(points[name]))
            throw new Error(`its point "${name}" has a number that is not finite`);
        if (!supports.body && !supports.face && !supports.eye) continue;
        if (!allFinite(pose.data) || !allFinite(pose.shape.data))
          throw new Error('its pose has a number that is not finite');
        if ((pose.faceSet as string | undefined) === undefined) throw new Error('its face set is not known');
      } catch (cause) {
        supports.body = supports.face = supports.eye = false;
        entry.isSkipped = true;
        if (entry.wasReported) continue;
        entry.wasReported = true;
        const reason = cause instanceof Error ? cause.message : String(cause);
        this.emit(
          'error',
          new Error(`the source ${JSON.stringify(entry.name)} is skipped: ${reason}`, { cause }),
        );
      }
    }
  }

  /** @internal The first source by priority that has the subject; with `only`, that source or none. */
  find(subject: Subject, only?: string): LiveSource | undefined {
    for (const { name, source, supports } of this.ranked[subject])
      if (supports[subject] && (only === undefined || name === only)) return source;
    return undefined;
  }

  /** @internal The first source by the body's priority that is at least this confident of a hand. */
  findHand(hand: HandPoint, confidence: number): LiveSource | undefined {
    for (const { source, isSkipped } of this.ranked.body)
      if (!isSkipped && (source.points?.[hand]?.confidence ?? 0) >= confidence) return source;
    return undefined;
  }

  /** @internal The microphone while it is on, whether or not the priorities let it move the mouth. */
  microphone(): LiveSource | undefined {
    for (const { name, source, supports } of this.entries)
      if (name === MICROPHONE && supports.face) return source;
    return undefined;
  }

  /** @internal */
  setActive(subject: Subject, source: LiveSource | undefined): void {
    const name = source?.name;
    if (name === this.chosen[subject]) return;
    this.chosen[subject] = name;
    this.emit('source', { subject, name });
  }

  private rank(): void {
    const { entries } = this;
    for (const subject of SUBJECTS) {
      const names = this.priorities[subject];
      this.ranked[subject] = names.flatMap((wanted) =>
        entries.filter(({ name }) => (wanted === THE_REST ? !names.includes(name) : name === wanted)),
      );
    }
    this.ranked.body.push(...entries.filter(({ source }) => this.isDevice(source)));
  }
}
