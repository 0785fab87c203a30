// `kinroom/react`, for React Three Fiber. Its build imports the client from client.js, so an app has one copy of that.
export { Avatars, type AvatarsProps } from './adapters/react/avatars.ts';
export { RoomProvider, type RoomProviderProps } from './adapters/react/provider.ts';
export {
  useData,
  useMember,
  useMembers,
  useMicrophone,
  useRoomEvent,
  useRoomStatus,
  useSharedData,
  type MicrophoneControls,
} from './adapters/react/room-hooks.ts';
export {
  useGrabbing,
  useSeat,
  useSharedObject,
  useSharedObjects,
  type SeatControls,
  type SharedModel,
} from './adapters/react/scene-hooks.ts';
export { useRoom } from './adapters/react/use-watched.ts';
export type { SharedModelOptions } from './adapters/share-model.ts';
export type { RoomStatus } from './adapters/visit.ts';
