// dist/web/join.js: the part of `kinroom/client` that a room needs, for a page that has no bundler to drop the rest.
export { RoomError } from '@kinroom/solver-worker';
export { joinRoom } from './room/join.ts';
export { OWN_HEAD_LAYER } from './render/first-person.ts';
export { XR_FACE_FEATURES } from './input/sources/device-sources.ts';
export { XR_OPTIONAL_FEATURES } from './input/xr/optional-features.ts';
