import { checkAppearance } from '@kinroom/core/public';
import { Wardrobe, type Appearance, type AppearanceWish, type Room } from '@kinroom/web-client';
import { OwnAvatars, idOf, type UploadHost } from '../uploads/own-avatars.ts';
import { Uploader } from '../uploads/uploader.ts';
import type { World } from '../world/world.ts';
import { applyToRoom } from './apply-settings.ts';
import { serverUrl, type PageUrl } from './page-url.ts';
import { fitOutfit, outfitChoices, type OutfitChoice } from './outfit.ts';
import {
  MAX_HIDDEN_AVATARS,
  SavedSettings,
  type Comfort,
  type LobbySettings,
  type SavedUpload,
  type SettingsChange,
} from './settings.ts';

const NOTICE_MS = 8000;
const HOSTED_WARDROBE = 'wardrobe/wardrobe.json';

/** The part of a visit that is remembered: name, outfit, uploads, body, comfort and blocks. It needs no room. */
export class Visitor {
  readonly link: PageUrl;
  /** The room, from joining to leaving. A later join gives another. */
  room: Room | undefined;
  /** The latest message for the visitor. It clears after a few seconds. */
  notice = '';
  /** For the preview before joining. Undefined until it has loaded. */
  wardrobe: Wardrobe | undefined;
  /** Why the wardrobe has not loaded. Dressing or joining tries again. */
  wardrobeError = '';
  outfitChoices: OutfitChoice[] = [];
  worn: Appearance | undefined;
  readonly avatars: OwnAvatars;
  readonly uploader: Uploader;
  protected readonly world: World;
  /** Another tab has changed the outfit. A room goes on showing this tab's. */
  private isOutfitStale = false;
  private opening: Promise<void> | undefined;
  private readonly saved = new SavedSettings();
  private readonly listeners = new Set<() => void>();
  private noticeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(world: World, link: PageUrl) {
    this.world = world;
    this.link = link;
    const host: UploadHost = {
      room: () => this.room,
      settings: () => this.settings,
      access: () => ({
        url: serverUrl(),
        room: link.room,
        token: link.token,
        name: this.name,
        guestKey: this.settings.guestKey,
      }),
      save: (change) => this.save(change),
      dress: (reference) => this.wearUpload(reference),
      say: (notice) => this.say(notice),
      changed: () => this.changed(),
    };
    this.avatars = new OwnAvatars(host);
    this.uploader = new Uploader(host, this.avatars);
    this.saved.onOtherTab = (fields) => {
      this.isOutfitStale ||= fields.includes('outfit');
      if (fields.includes('calibration')) this.room?.body.configure({ seated: this.seated || undefined });
      this.applySettings();
      this.changed();
    };
    void this.openWardrobe();
    void this.avatars.check();
    world.renderer.xr.addEventListener('sessionend', () => this.keepCalibration());
  }

  get settings(): Readonly<LobbySettings> {
    return this.saved.current;
  }

  /** What others will know the visitor by. */
  get name(): string {
    return this.link.tokenName ?? this.link.name ?? this.settings.name;
  }

  /** The upload that is worn. An avatar that the link names goes before it. */
  get upload(): SavedUpload | undefined {
    return this.link.avatar ? undefined : this.avatars.worn;
  }

  get seated(): boolean {
    return this.settings.calibration.seated === true;
  }

  /** Calls `listener` after any change of state. Returns a function that removes it. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Takes in what other tabs have saved. */
  refreshSettings(): void {
    this.saved.refresh();
  }

  say(notice: string): void {
    clearTimeout(this.noticeTimer);
    if (notice) this.noticeTimer = setTimeout(() => this.say(''), NOTICE_MS);
    this.notice = notice;
    this.changed();
  }

  /** Runs an action, and tells the visitor if it fails. */
  async attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      this.say(`That did not work: ${(error as Error).message}.`);
    }
    this.changed();
  }

  rename(name: string): void {
    this.link.name = undefined;
    this.save({ name });
  }

  recalibrate(): void {
    this.room?.body.recalibrate();
    this.calibrate({ height: undefined, armSpan: undefined });
    this.say('Measuring you afresh. Look ahead and stretch out your arms.');
  }

  setSeated(isSeated: boolean): void {
    const seated = isSeated || undefined;
    this.room?.body.configure({ seated });
    this.calibrate({ seated });
  }

  setComfort(fields: Partial<Comfort>): void {
    this.save(({ comfort }) => ({ comfort: { ...comfort, ...fields } }));
    this.applySettings();
  }

  setVolume(volume: number): void {
    this.save({ volume });
    this.applySettings();
  }

  wear(wish: AppearanceWish): Promise<void> {
    return this.attempt(async () => {
      await this.openWardrobe();
      const { room, wardrobe, worn: current } = this;
      const appearance = room
        ? await room.wear(wish)
        : wardrobe && checkAppearance(wardrobe.manifest, wish, { current });
      this.link.avatar = undefined;
      if (!appearance) return;
      const { parts, tints, build, avatar } = room?.me.appearance ?? appearance;
      this.worn = { parts, tints, build, avatar };
      if (this.settings.wornUpload) this.save({ wornUpload: undefined });
      this.keepOutfit();
    });
  }

  async shuffleOutfit(): Promise<void> {
    await this.openWardrobe();
    if (this.wardrobe) await this.wear(fitOutfit(this.wardrobe.manifest, {}));
  }

  setBlocked({ identity, name }: LobbySettings['blocks'][number], isBlocked: boolean): Promise<void> {
    return this.attempt(async () => {
      await (isBlocked ? this.room?.block(identity) : this.room?.unblock(identity));
      this.save(({ blocks }) => {
        const others = blocks.filter((block) => block.identity !== identity);
        return { blocks: isBlocked ? [...others, { identity, name }] : others };
      });
    });
  }

  isAvatarHidden({ identity }: { identity: string }): boolean {
    return this.settings.hiddenAvatars?.includes(identity) ?? false;
  }

  hideAvatar({ identity }: { identity: string }, isHidden: boolean): void {
    this.save(({ hiddenAvatars = [] }) => {
      const others = hiddenAvatars.filter((other) => other !== identity);
      return { hiddenAvatars: isHidden ? [...others, identity].slice(-MAX_HIDDEN_AVATARS) : others };
    });
    this.applySettings();
  }

  hideUploads(hideUploads: boolean): void {
    this.save({ hideUploads });
    this.applySettings();
  }

  /** Makes the room agree with the settings, or with no room the preview. */
  protected applySettings(): void {
    const { room, settings, wardrobe } = this;
    if (room) return applyToRoom(room, settings, (action) => void this.attempt(action));
    if (this.isOutfitStale && wardrobe) this.worn = fitOutfit(wardrobe.manifest, settings.outfit);
    this.isOutfitStale = false;
  }

  protected changed(): void {
    for (const listener of this.listeners) listener();
  }

  protected keepOutfit(): void {
    if (this.worn) this.save({ outfit: this.worn });
  }

  /** Loads the wardrobe. It never rejects, and after a failure the next call tries again. */
  protected openWardrobe(): Promise<void> {
    return (this.opening ??= this.loadWardrobe()
      .catch((error: Error) => {
        this.opening = undefined;
        this.wardrobeError = `The wardrobe did not open: ${error.message}. Reload the page to choose an outfit.`;
      })
      .then(() => this.changed()));
  }

  /** For when the server's wardrobe may have changed. */
  protected reopenWardrobe(): Promise<void> {
    this.opening = undefined;
    return this.openWardrobe();
  }

  private async wearUpload(reference: string | undefined): Promise<void> {
    const { room } = this;
    await room?.wear(reference ? { upload: idOf(reference) } : { upload: null, avatar: this.worn?.avatar });
    this.link.avatar = undefined;
    this.save({ wornUpload: reference });
  }

  private calibrate(fields: LobbySettings['calibration']): void {
    this.save(({ calibration }) => ({ calibration: { ...calibration, ...fields } }));
  }

  private save(change: SettingsChange): void {
    this.saved.change(change);
    this.changed();
  }

  private async loadWardrobe(): Promise<void> {
    const { ok, status } = await fetch(`${HOSTED_WARDROBE}?optional`, { method: 'HEAD' });
    if (!ok && status !== 404) throw new Error(`the server answered ${status}`);
    const isHosted = status === 200;
    const { renderer } = this.world;
    const { manifest } = (this.wardrobe = await Wardrobe.load(isHosted ? HOSTED_WARDROBE : undefined, {
      renderer,
    }));
    this.wardrobeError = '';
    this.outfitChoices = outfitChoices(manifest);
    this.worn = fitOutfit(manifest, this.settings.outfit);
    if (Object.keys(this.settings.outfit.parts ?? {}).length === 0) this.keepOutfit();
  }

  /** Saves the body's calibration, but only from a headset, since nothing else measures it. */
  private keepCalibration(): void {
    this.room?.body.save().then(
      ({ height, armSpan }) => this.calibrate({ height, armSpan }),
      () => {},
    );
  }
}
