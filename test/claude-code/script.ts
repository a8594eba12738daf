// Files and steps that the scripted sessions share.
import { expect } from 'vitest'
import { bash, lastResult, RECALL } from '../support/claude-code.js'
import { markerIn } from '../support/guard.js'
import { prose, recordsJson, serviceLog } from '../support/texts.js'

export const LOG = serviceLog(120, { 60: 'ERROR payment gateway timed out' })
export const HIDDEN_LINE = LOG.split('\n')[33]
export const FILES = { 'service.log': LOG, 'orders.out': recordsJson(40), 'notes.txt': prose(8).trim() }
export const CAT_LOG = bash('cat service.log')
export const CAT_NOTES = bash('cat notes.txt')
export const NEARLY_FULL = 990_000
export const SUMMARY = '<summary>The user asked for a look at the service.</summary>'

export const recall = (marker, more = { lines: '34' }) => ({ name: RECALL, input: { marker, ...more } })
export const recallLast = request => recall(markerIn(lastResult(request)))

export function expectExcerpt(text) {
  expect(text).toContain('density_recall')
  expect(text).toContain('ERROR payment gateway timed out')
  expect(text).not.toContain(HIDDEN_LINE)
}
