import { deleteAvatar, type Room, type UploadAccess } from '@kinroom/web-client';
import { MAX_UPLOADS, type LobbySettings, type SavedUpload, type SettingsChange } from '../visit/settings.ts';
import { UPLOADS_OFF, causeOf } from './upload-messages.ts';

const ANSWER_MS = 10_000;

/** What uploads need of a visit. */
export interface UploadHost {
  room(): Room | undefined;
  settings(): Readonly<LobbySettings>;
  /** Who the visitor is to the server. */
  access(): UploadAccess;
  save(change: SettingsChange): void;
  /** Wears an upload, or with none the outfit. */
  dress(reference: string | undefined): Promise<void>;
  say(notice: string): void;
  changed(): void;
}

export const idOf = (reference: string): string => reference.replace('upload:', '');

/** The avatars that this browser has uploaded to the page's server. No method rejects. */
export class OwnAvatars {
  /** The largest file that the server takes: 0 if it takes none, and undefined until it has said. */
  mostBytes: number | undefined;
  /** What last went wrong. It stays until the next action. */
  problem = '';
  private readonly host: UploadHost;

  constructor(host: UploadHost) {
    this.host = host;
  }

  get all(): readonly SavedUpload[] {
    return this.mostBytes === 0 ? [] : (this.host.settings().uploads ?? []);
  }

  /** The one that shows, or that will on joining. */
  get worn(): SavedUpload | undefined {
    const room = this.host.room();
    const id = room ? room.me.appearance.upload : idOf(this.host.settings().wornUpload ?? '');
    return this.all.find(({ reference }) => idOf(reference) === id);
  }

  /** Asks what the server takes, and which of the remembered avatars it still has. */
  async check(): Promise<void> {
    try {
      await this.askLimit();
    } catch {
      // Choosing a file asks again, and says what is wrong.
      return;
    }
    await Promise.all(this.all.map((upload) => this.forgetIfGone(upload)));
  }

  /** Resolves to `mostBytes`. It alone rejects, if the server does not answer. */
  async askLimit(): Promise<number> {
    const response = await ask('avatars/limits?optional').catch(() => undefined);
    if (!response || (!response.ok && response.status !== 404))
      throw new Error('the server did not answer. Check your connection, and try again');
    const limits = response.status === 200 ? ((await response.json()) as { fileBytes: number }) : undefined;
    this.mostBytes = limits?.fileBytes ?? 0;
    this.host.changed();
    return this.mostBytes;
  }

  /** Remembers a new upload, and puts it on. */
  add(upload: SavedUpload): Promise<void> {
    this.host.save(({ uploads }) => ({
      uploads: [upload, ...without(upload, uploads)].slice(0, MAX_UPLOADS),
    }));
    return this.wear(upload);
  }

  /** With none, goes back to the outfit. */
  async wear(upload?: SavedUpload): Promise<void> {
    this.tell('');
    try {
      await this.host.dress(upload?.reference);
    } catch (error) {
      if (!upload) this.tell(`It did not come off: ${causeOf(error as Error)}`);
      else await this.explain(upload, error as Error);
    }
  }

  /** Says why an upload cannot be shown or worn. */
  async explain(upload: SavedUpload, error: Error): Promise<void> {
    await this.askLimit().catch(() => {});
    if (this.mostBytes === 0) this.tell(UPLOADS_OFF);
    else if (!(await this.forgetIfGone(upload)))
      this.tell(`${upload.name} cannot be worn: ${causeOf(error)}`);
  }

  async delete(upload: SavedUpload): Promise<void> {
    this.tell('');
    // The server would leave it on, if someone else has uploaded the same file.
    if (this.worn?.reference === upload.reference) await this.wear();
    try {
      // The token may have expired since the join.
      const room = this.host.room();
      const joined = room?.connection === 'connected' ? room : undefined;
      await deleteAvatar(upload.reference, { ...this.host.access(), joined });
    } catch (error) {
      if (!(await isGone(upload)))
        return this.tell(`${upload.name} was not deleted: ${causeOf(error as Error)}`);
    }
    this.forget(upload);
    this.host.say(`${upload.name} is deleted.`);
  }

  /** Resolves to whether the server no longer has it. */
  async forgetIfGone(upload: SavedUpload): Promise<boolean> {
    if (!(await isGone(upload))) return false;
    this.forget(upload);
    this.tell(
      `The server no longer has ${upload.name}. It was deleted, taken down by a moderator, or unused for too long.`,
    );
    return true;
  }

  tell(problem: string): void {
    this.problem = problem;
    // In the room, the panel that shows it may be shut.
    if (problem && this.host.room()) this.host.say(problem);
    this.host.changed();
  }

  private forget(upload: SavedUpload): void {
    this.host.save(({ uploads, wornUpload }) => ({
      uploads: without(upload, uploads),
      ...(wornUpload === upload.reference && { wornUpload: undefined }),
    }));
  }
}

const without = ({ reference }: SavedUpload, uploads: SavedUpload[] = []): SavedUpload[] =>
  uploads.filter((other) => other.reference !== reference);

const ask = (path: string, method = 'GET'): Promise<Response> =>
  fetch(path, { method, cache: 'no-store', signal: AbortSignal.timeout(ANSWER_MS) });

/** A server that does not answer may still have it. */
const isGone = ({ reference }: SavedUpload): Promise<boolean> =>
  ask(`avatars/${idOf(reference)}/avatar.json`, 'HEAD').then(
    ({ status }) => status === 404,
    () => false,
  );
