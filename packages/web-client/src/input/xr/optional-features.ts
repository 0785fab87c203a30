/**
 * The WebXR features that kinroom can use: `local-floor`, `hand-tracking` and `body-tracking`. Ask for them
 * when you start a session. kinroom uses those that the device grants.
 * @example
 * ```ts
 * import { XR_OPTIONAL_FEATURES } from 'kinroom/client';
 * import { VRButton } from 'three/addons/webxr/VRButton.js';
 *
 * document.body.append(VRButton.createButton(renderer, { optionalFeatures: [...XR_OPTIONAL_FEATURES] }));
 * ```
 */
export const XR_OPTIONAL_FEATURES: readonly string[] = ['local-floor', 'hand-tracking', 'body-tracking'];
