import { joinRoom, type ConnectionState, type JoinOptions, type Room } from '@kinroom/web-client';

/**
 * Where a page stands with its room: `idle` with none to join, `joining`, `failed` if the join did, or else the room's
 * `connection`.
 */
export type RoomStatus = 'idle' | 'joining' | 'failed' | Exclude<ConnectionState, 'left'>;

/** A change to one of these takes a new join. */
const JOINED_WITH = ['url', 'room', 'name', 'spectator', 'renderer', 'scene', 'camera', 'playerRig'] as const;

/** These change in place. Every other option is read at a join. */
const CHANGES = {
  avatar: (room, { avatar }) => avatar !== undefined && !room.isSpectator && room.wear(avatar),
  voice: (room, { voice = false }) => (room.voice.enabled = voice),
  personalSpace: (room, { personalSpace = 0 }) => (room.personalSpace = personalSpace),
  hideUploads: (room, { hideUploads = false }) => (room.hideUploads = hideUploads),
  desktopControls: (room, { desktopControls = true }) => (room.body.desktopControls = desktopControls),
} satisfies Record<string, (room: Room, options: JoinOptions) => unknown>;

/** By address, the joins that were given up before they ended. The next waits, so that nobody is seen twice. */
const abandoned = new Map<string, Promise<unknown>>();

const addressOf = ({ url, room }: JoinOptions): string => `${url} ${room}`;

/** A function is written anew at each render, so only a token's text counts as a change. */
const tokenOf = ({ token }: JoinOptions): unknown => (typeof token === 'function' ? true : token);

const isSameJoin = (a: JoinOptions, b: JoinOptions): boolean =>
  JOINED_WITH.every((key) => a[key] === b[key]) && tokenOf(a) === tokenOf(b);

/** Keeps a page in whichever room its latest options name, for a framework that declares what it wants. */
export class Visit {
  room: Room | undefined;
  status: RoomStatus = 'idle';
  /** Why it is `failed` or `disconnected`. */
  error: Error | undefined;
  private readonly onChange: () => void;
  private readonly onError: (error: Error) => void;
  private wanted: JoinOptions | undefined;
  private applied: JoinOptions | undefined;
  private joining: Promise<Room | undefined> | undefined;
  /** Tells a join that it has been given up. */
  private turn = 0;
  private isDue = false;
  /** Keeps a guest's identity from one join to the next. */
  private readonly guestKey = crypto.getRandomValues(new Uint32Array(4)).join('-');

  constructor(onChange: () => void, onError: (error: Error) => void) {
    this.onChange = onChange;
    this.onError = onError;
  }

  /** Takes effect in a task of its own, so that options which are withdrawn and given again change nothing. */
  set(options: JoinOptions | undefined): void {
    this.wanted = options;
    if (this.isDue) return;
    this.isDue = true;
    setTimeout(() => {
      this.isDue = false;
      this.apply();
    });
  }

  /** Joins again after a failure, a disconnection or the app's own `leave`. */
  retry(): void {
    if (this.status === 'joining' || this.status === 'connected' || this.status === 'reconnecting') return;
    this.leave();
    this.set(this.wanted);
  }

  private apply(): void {
    const { wanted, applied, room } = this;
    const differs = (key: keyof JoinOptions): boolean =>
      JSON.stringify(wanted?.[key]) !== JSON.stringify(applied?.[key]);
    // The avatar may be what the server refused.
    const mayNowPass = this.status === 'failed' && differs('avatar');
    if (!wanted || !applied || !isSameJoin(wanted, applied) || mayNowPass) {
      this.leave();
      this.applied = wanted;
      this.joining = wanted && this.join(wanted, this.turn);
      return this.change(wanted ? 'joining' : 'idle');
    }
    if (!room) return;
    this.applied = wanted;
    for (const key of Object.keys(CHANGES) as (keyof typeof CHANGES)[])
      if (differs(key))
        new Promise((resolve) => resolve(CHANGES[key](room, wanted))).catch(
          (error: Error) => this.room === room && this.onError(error),
        );
  }

  private async join(options: JoinOptions, turn: number): Promise<Room | undefined> {
    await abandoned.get(addressOf(options));
    if (turn !== this.turn) return undefined;
    const latestToken = () => {
      const { token } = this.wanted ?? options;
      return typeof token === 'function' ? token() : (token ?? '');
    };
    const token = typeof options.token === 'function' ? latestToken : options.token;
    let room: Room;
    try {
      room = await joinRoom({ ...options, token, guestKey: options.guestKey ?? this.guestKey });
    } catch (error) {
      if (turn !== this.turn) return undefined;
      this.change('failed', error as Error);
      this.onError(error as Error);
      return undefined;
    }
    if (turn === this.turn) this.enter(room);
    return room;
  }

  private enter(room: Room): void {
    this.room = room;
    room.on('connection', (state) => {
      if (this.room !== room) return;
      if (state === 'left') this.room = undefined;
      this.change(state === 'left' ? 'idle' : state);
    });
    room.on('error', (error) => {
      if (this.status === 'disconnected' && !this.error) this.change(this.status, error);
      this.onError(error);
    });
    this.change(room.connection as RoomStatus);
    // The options may have changed during the join.
    this.set(this.wanted);
  }

  private leave(): void {
    const { joining, applied } = this;
    this.turn++;
    this.room = this.joining = this.applied = undefined;
    if (!joining) return;
    const address = addressOf(applied!);
    const left = joining
      .then((room) => room?.leave())
      .catch(this.onError)
      .finally(() => abandoned.get(address) === left && abandoned.delete(address));
    abandoned.set(address, left);
  }

  private change(status: RoomStatus, error?: Error): void {
    if (status === this.status && error === this.error) return;
    this.status = status;
    this.error = error;
    this.onChange();
  }
}
