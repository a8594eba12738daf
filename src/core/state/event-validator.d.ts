import type { ValidateFunction } from 'ajv'
import type { SessionEvent } from '../contract/events/session.js'

/** Compiled by the build from `EVENT_SCHEMA`, so that no process pays for Ajv's compiler. */
export const isEvent: ValidateFunction<SessionEvent>
