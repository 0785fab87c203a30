// The workspace's unpublished entry: what the command line needs to offer and check each setting.
export { DEFAULT_LIMITS, LIMIT_RANGES, type Limits } from './config/limits.ts';
export { AVATAR_HEIGHT_RANGE, SCALE_SETTING_RANGES } from './config/room-settings.ts';
export { LOG_LEVELS, createLog, stderrQueue, writeToStderr } from './http/log.ts';
export { OptionError } from './http/options.ts';
export { DEFAULT_LISTENER_BUDGET, VOICE_COST } from './relay/relay-limits.ts';
