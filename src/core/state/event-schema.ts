import type { SchemaObject } from 'ajv'
import { CACHE_TTLS } from '../base/cost.js'
import { VERDICTS } from '../contract/attempt.js'
import type { EventBody } from '../contract/events/session.js'
import { SKIP_REASONS } from '../contract/events/session.js'

type Fields = Record<string, SchemaObject>

const text = { type: 'string' }
const count = { type: 'number', minimum: 0 }
const cacheTtl = { enum: CACHE_TTLS }
const archiveId = { type: 'string', pattern: '^[0-9a-f]{8,64}$' }

function record(required: Fields, optional: Fields = {}): SchemaObject {
  return { type: 'object', required: Object.keys(required), properties: { ...required, ...optional } }
}

const counts = (...names: string[]): Fields => Object.fromEntries(names.map(name => [name, count]))
const attempts = {
  type: 'array',
  items: record({ strategy: text, verdict: { enum: VERDICTS } }, { detail: text, edit: count, file: text, cure: text }),
}
const result: Fields = { key: text, tool: text, digest: archiveId, bytes: count, tokens: count, attempts }
const rewrite: Fields = { strategy: text, kind: text, tokensAfter: count }
const sight: Fields = {
  shown: { type: 'array', items: { type: 'array', items: count, minItems: 2, maxItems: 2 } },
  pointsTo: { type: 'array', items: record({ key: text, version: text }, { field: text }) },
}

const edit: Fields = { strategy: text, ...counts('keepLast', 'tokens', 'tokensAfter') }
const span: Fields = {
  form: { enum: ['stub', 'removal', 'card', 'summary'] },
  keys: { type: 'array', minItems: 1, items: text },
}
const argument: Fields = { call: count, field: text }
const cost: Fields = {
  prices: record(counts('cached', 'uncached')),
  tokens: record(counts('raw', 'sent', 'schema', 'recall', 'notice', 'rawUncached', 'sentUncached', 'wouldSave'), {
    would: record(counts('sent', 'uncached')),
  }),
  forRecall: { type: 'boolean' },
}
const request: Fields = {
  route: record({}, { provider: text, model: text, servedBy: text, cacheTtl, ...counts('contextWindow', 'trigger') }),
  ...cost,
  savedBy: { type: 'object', additionalProperties: { type: 'number' } },
  checkpoints: { type: 'array', items: { type: 'array', items: [count, text], minItems: 2, maxItems: 2 } },
  attempts,
}

const BODIES: Record<EventBody['type'], SchemaObject> = {
  'result-passed': record({ ...result, reason: { enum: SKIP_REASONS } }),
  'result-measured': record({ ...result, ...rewrite }, sight),
  'result-rewritten': record(
    { ...result, ...rewrite, original: archiveId, rewrite: archiveId },
    { ...sight, target: text, wasCut: { const: true } },
  ),
  recalled: record({ tokens: count }, { original: archiveId, hits: count }),
  'locale-chosen': record({ locale: { enum: ['zh', 'en'] } }),
  'session-linked': record({ relation: { enum: ['parent', 'child'] }, session: text }),
  'session-named': record({
    origin: record({ host: text }, { folder: text, name: text, agent: text, untestedVersion: text }),
  }),
  'history-edited': record({ ...span, ...edit, original: archiveId }, { text: archiveId, tool: text, reason: text }),
  'argument-stubbed': record(
    { ...argument, ...edit, key: text, tool: text, original: archiveId, text: archiveId },
    { reason: text },
  ),
  'edit-measured': record({ ...span, ...edit }, { tool: text, argument: record(argument) }),
  'edit-undone': record({ key: text }),
  'conversation-entered': record(counts('id'), counts('from', 'requests')),
  'request-sent': record(request, { off: { type: 'array', items: text } }),
  'history-rooted': record({ root: archiveId }),
  'history-adopted': record(
    {
      ...counts('id', 'requests'),
      sent: record({ ...request, at: count }),
      changed: { type: 'array', items: text },
      summaries: { type: 'array', items: text },
    },
    { isPrivate: { type: 'boolean' } },
  ),
  'history-diverged': record({ cause: { enum: ['unknown', 'withheld', 'changed'] } }),
  'usage-reported': record(counts('input', 'cacheRead', 'cacheWrite', 'output'), {
    cacheTtl,
    request: text,
    answer: text,
    context: count,
    unread: record(cost),
  }),
  'model-asked': record({ digest: text, tokens: count }, { reply: archiveId, failure: text }),
  'premises-checked': record(
    { ...counts('premises', 'lost'), watched: { type: 'array', items: text }, attempts },
    { warning: record({ text: archiveId, original: archiveId }) },
  ),
  'words-carried': record({ words: archiveId }, { isStale: { type: 'boolean' } }),
  'notice-written': record(
    {
      anchors: { type: 'array', items: text },
      replaces: { type: 'array', items: archiveId },
      isWhole: { type: 'boolean' },
    },
    { text: archiveId },
  ),
  'warning-placed': record({ text: archiveId }, { after: text }),
  'candidates-noted': record(
    { added: { type: 'array', items: record({ key: text, text: archiveId }) } },
    { dropped: { type: 'array', items: text } },
  ),
  'anchors-listed': record({ text: archiveId }),
  'texts-erased': record({ ids: { type: 'array', items: archiveId }, keys: { type: 'array', items: text } }),
  compacted: record({}, { summary: text, original: archiveId, left: count }),
  failed: record({ part: text, message: text }),
}

/** The build compiles this into `event-validator.js`. */
export const EVENT_SCHEMA: SchemaObject = {
  ...record({ v: { const: 1 }, at: count, type: text }),
  discriminator: { propertyName: 'type' },
  oneOf: Object.entries(BODIES).map(([type, body]) => ({
    ...body,
    properties: { ...body.properties, type: { const: type } },
  })),
}

export const isEventType = (type: string): boolean => Object.hasOwn(BODIES, type)
