/** The module behind each `kinroom/NAME`, from `packages/` or from a folder of declarations, with no extension. */
export const ENTRIES = {
  client: 'web-client/src/index',
  webcam: 'web-client/src/webcam',
  server: 'room-server/src/index',
  core: 'core/src/public',
  solver: 'solver-worker/src/public',
  bot: 'cli/src/index',
};
