export const TOO_LATE = Symbol('too late');

/** The work's result, or `TOO_LATE` after `ms`. */
export async function within<T>(ms: number, work: T | Promise<T>): Promise<T | typeof TOO_LATE> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<typeof TOO_LATE>((resolve) => (timer = setTimeout(resolve, ms, TOO_LATE)));
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}
