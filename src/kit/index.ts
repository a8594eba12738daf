/**
 * What the built-in strategies stand on, for strategies of your own. It can never be taken back, so it is kept small.
 *
 * @module kit
 */
export { tunable, wholeNumber } from '../core/base/options.js'
export type { Row } from '../core/content/document.js'
export { type Draft, defineComposer, type Run, type Source } from '../core/contract/strategies/composer.js'
export { isInSight } from '../core/contract/strategies/history.js'
export { mayPrune, type Segment, segmentsOf } from './history.js'
