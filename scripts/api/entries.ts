/** The module behind each `kinroom/NAME`, from `packages/` or from a folder of declarations, with no extension. */
export const ENTRIES = {
  client: 'web-client/src/index',
  webcam: 'web-client/src/webcam',
  aframe: 'web-client/src/aframe',
  react: 'web-client/src/react',
  headless: 'web-client/src/headless',
  server: 'room-server/src/index',
  core: 'core/src/public',
  solver: 'solver-worker/src/public',
  bot: 'cli/src/index',
};
