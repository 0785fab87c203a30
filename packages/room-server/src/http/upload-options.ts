import type { S3Options } from '../store/s3-store.ts';
import type { UploadRequest } from '../uploads/approval.ts';

/** Where a server keeps uploads and rooms' saved state. With neither `dataDir` nor `s3`, it keeps neither. */
export interface StoreOptions {
  /** A folder to keep them in, which is made if it is missing. Processes on one machine may share it. */
  dataDir?: string;
  /** An S3-compatible bucket to keep them in, for processes on several machines. */
  s3?: S3Options;
  /** Your own check of each upload. Return `true` within 30 s to take it, or else the reason to show its uploader. */
  approveUpload?: (request: UploadRequest) => boolean | string | Promise<boolean | string>;
}
