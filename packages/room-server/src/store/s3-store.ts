import { createHash } from 'node:crypto';
import { AwsClient } from 'aws4fetch';
import { StoreFullError, checkedKey, type Store, type StoredFile } from './store.ts';

/** A bucket of an S3-compatible store, and the keys to it. */
export interface S3Options {
  /** The bucket, like `https://s3.eu-west-1.amazonaws.com/BUCKET`. A path after that is a prefix for every key. */
  url: string;
  /** The id of a key that may read, write, delete and list there. */
  accessKey: string;
  /** That key's secret. */
  secretKey: string;
  /** The region that requests are signed for. By default it is read from the URL, or else is `us-east-1`. */
  region?: string;
}

const REQUEST_MS = 60_000;
const RETRIES = 3;
const HASH_BYTES_AT_ONCE = 1 << 20;
const FULL_CODES = /Quota|StorageFull/;

interface Answer {
  status: number;
  body: Buffer;
}

/** Throws at a URL that names no bucket. */
export function readBucketUrl(text: string): { bucket: string; prefix: string } {
  const { protocol, origin, pathname, username } = new URL(text);
  const [name, ...path] = pathname.split('/').filter(Boolean);
  if (!/^https?:$/.test(protocol) || !name || username) throw new TypeError('the URL names no bucket');
  return { bucket: `${origin}/${name}`, prefix: path.map((part) => `${checkedKey(part)}/`).join('') };
}

/** The text of an element. Keys need no escaping, but a continuation token may. */
function textIn(xml: string, tag: string): string | undefined {
  const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
  return new RegExp(`<${tag}>([^<]*)<`)
    .exec(xml)?.[1]
    .replace(/&(\w+);/g, (whole, name: string) => entities[name] ?? whole);
}

/** A store in a bucket. `create` needs conditional writes: a store that lacks them takes it as a `put`. */
export class S3Store implements Store {
  private readonly client: AwsClient;
  private readonly bucket: string;
  private readonly prefix: string;
  private readonly keysPerPage: number;

  constructor({ url, accessKey, secretKey, region }: S3Options, keysPerPage = 1000) {
    this.keysPerPage = keysPerPage;
    ({ bucket: this.bucket, prefix: this.prefix } = readBucketUrl(url));
    const keys = { accessKeyId: accessKey, secretAccessKey: secretKey };
    this.client = new AwsClient({ ...keys, region, service: 's3', retries: RETRIES });
  }

  async get(key: string): Promise<Buffer | undefined> {
    const { status, body } = await this.send(this.urlOf(key), { method: 'GET' }, ['NoSuchKey']);
    return status === 404 ? undefined : body;
  }

  async put(key: string, bytes: Uint8Array): Promise<void> {
    await this.send(this.urlOf(key), await putOf(bytes));
  }

  async create(key: string, bytes: Uint8Array): Promise<boolean> {
    const exists = ['PreconditionFailed', 'ConditionalRequestConflict'];
    return (
      (await this.send(this.urlOf(key), await putOf(bytes, { 'if-none-match': '*' }), exists)).status < 300
    );
  }

  async delete(key: string): Promise<void> {
    await this.send(this.urlOf(key), { method: 'DELETE' }, ['NoSuchKey']);
  }

  async list(folder: string): Promise<StoredFile[]> {
    const query = new URLSearchParams({
      'list-type': '2',
      'max-keys': String(this.keysPerPage),
      prefix: `${this.prefix}${checkedKey(folder)}/`,
    });
    const files: StoredFile[] = [];
    for (;;) {
      const page = (await this.send(`${this.bucket}?${query}`, { method: 'GET' })).body.toString();
      for (const entry of page.split('<Contents>').slice(1)) {
        const key = textIn(entry, 'Key')!.slice(this.prefix.length);
        if (!key.endsWith('/')) files.push({ key, bytes: Number(textIn(entry, 'Size')) });
      }
      const next = textIn(page, 'IsTruncated') === 'true' && textIn(page, 'NextContinuationToken');
      if (!next) return files;
      query.set('continuation-token', next);
    }
  }

  /** A bucket keeps nothing of a write that was cut short. */
  async tidy(): Promise<void> {}

  private urlOf(key: string): string {
    return `${this.bucket}/${this.prefix}${checkedKey(key)}`;
  }

  /** Rejects at an error whose code is not among those `expected`. */
  private async send(url: string, init: RequestInit, expected: string[] = []): Promise<Answer> {
    let answer: Answer;
    try {
      const response = await this.client.fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });
      answer = { status: response.status, body: Buffer.from(await response.arrayBuffer()) };
    } catch (cause) {
      throw new Error('the S3 store cannot be reached', { cause });
    }
    if (answer.status < 300) return answer;
    const code = textIn(answer.body.toString(), 'Code') ?? '';
    if (expected.includes(code)) return answer;
    const message = `the S3 store answered ${answer.status} ${code}`.trim();
    throw answer.status === 507 || FULL_CODES.test(code) ? new StoreFullError(message) : new Error(message);
  }
}

/** With its checksum, so that the store refuses a body that was changed on the way. */
async function putOf(bytes: Uint8Array, headers: Record<string, string> = {}): Promise<RequestInit> {
  const hash = createHash('md5');
  for (let at = 0; at < bytes.length; at += HASH_BYTES_AT_ONCE) {
    // A pause for the rooms to tick.
    if (at > 0) await new Promise(setImmediate);
    hash.update(bytes.subarray(at, at + HASH_BYTES_AT_ONCE));
  }
  const checksum = hash.digest('base64');
  return { method: 'PUT', body: bytes as BufferSource, headers: { ...headers, 'content-md5': checksum } };
}
