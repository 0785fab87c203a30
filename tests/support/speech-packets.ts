/** To a room, which decodes nothing, this is 20 ms of mono Opus. */
export const speechBytes = (length = 60, first = 9 << 3) => new Uint8Array(length).fill(first);
