/**
 * Helpers for testing a strategy or a sink, with any test runner. They run the real pipeline and the real gate, in memory.
 *
 * @module testing
 */
export { type ConformanceOptions, checkConformance } from './conformance.js'
export { feedSink, type SinkSetup } from './feed-sink.js'
export { type Given, given, type Setup } from './given.js'
export type { Outcome } from './outcome.js'
export { type Step, toolStep } from './steps.js'
