import { apply, inject, name } from './plugin.js'

/** The plugin that DeepSeek Harness mounts when a row names this package. Programs have no use for it. */
export const dshPlugin: object = { name, inject, apply }
