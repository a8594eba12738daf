import { PRICE_TABLES } from '../base/cost.js'
import type { OptionSchemas } from '../base/options.js'
import type { Settings } from '../contract/settings.js'
import { POLICY_LEVELS } from '../contract/settings.js'
import type { Sink } from '../contract/sink.js'
import type { Strategy } from '../contract/strategies/strategy.js'

export type Schema = {
  readonly type?: string
  readonly enum?: readonly (string | boolean)[]
  readonly properties?: Readonly<Record<string, Schema>>
  readonly [keyword: string]: unknown
}

const choice = (description: string, ...values: string[]): Schema => ({ description, type: 'string', enum: values })
const flag = (description: string): Schema => ({ description, type: 'boolean' })
const positive = (description: string): Schema => ({ description, type: 'integer', minimum: 1 })
const amount = (description: string): Schema => ({ description, type: 'number', exclusiveMinimum: 0 })
const folder = (description: string): Schema => ({ description, type: 'string', minLength: 1 })
const prefixes = (description: string): Schema => ({
  description,
  type: 'array',
  items: { type: 'string', minLength: 1 },
})
const closed = (properties: Record<string, Schema>): Schema => ({
  type: 'object',
  additionalProperties: false,
  properties,
})

export const KEY_SCHEMAS: Record<Exclude<keyof Settings, 'strategies' | 'rules' | 'sinks'>, Schema> = {
  extends: choice('The preset that the other keys refine.', 'recommended', 'density', 'paper'),
  mode: choice(
    '`shadow` only measures; `safe` adds entry rewrites; `balanced` adds history edits.',
    'shadow',
    'safe',
    'balanced',
  ),
  write: flag('Without it nothing is rewritten in any mode.'),
  policy: choice('`strict` is diffs only; `aggressive` adds the sampling strategies.', ...POLICY_LEVELS),
  protectedTools: prefixes('Starts of the names of tools whose results are never touched.'),
  store: {
    description: 'Where events and originals are kept: `files`, or a `postgres://` URL.',
    type: 'string',
    pattern: '^(files$|postgres(ql)?://)',
  },
  archiveDir: folder('Where originals are kept. A relative path starts at the folder of the settings file.'),
  maxArchiveDays: amount(
    'Drop the texts of sessions that have not been used for so many days. If absent, age drops nothing.',
  ),
  maxArchiveMb: amount(
    'Drop the texts of the sessions that have rested longest, until the archive has at most so many MiB. If absent, size drops nothing.',
  ),
  liveHours: positive(
    'A session that was used within so many hours is live, and so are its parents, forks and subagents. No bound drops a text that one of them cites.',
  ),
  ledgerDir: folder('Where ledgers are kept.'),
  surface: flag('Replace finished turns by cards.'),
  editSignedHistory: flag('Edit the history even where signed reasoning binds it.'),
  prices: {
    description: 'What tokens cost: a table by name, `auto` to go by the model, or your own `cached` and `uncached`.',
    if: { type: 'object' },
    // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
    then: {
      ...closed({
        cached: { description: 'The price of a token that is read from the cache.', type: 'number', minimum: 0 },
        uncached: { description: 'The price of any other input token.', type: 'number', exclusiveMinimum: 0 },
        cacheSeconds: { description: 'How long the cache outlives a request.', type: 'number', minimum: 0 },
      }),
      required: ['cached', 'uncached'],
    },
    else: { type: 'string', enum: ['auto', ...Object.keys(PRICE_TABLES)] },
  },
  model: {
    description: "The model for summaries, in place of the host's.",
    ...closed({
      api: choice('The protocol.', 'openai', 'anthropic'),
      url: { description: 'The base URL.', type: 'string', pattern: '^https?://[^\\s/@]+(/\\S*)?$' },
      name: { description: "The model's name there.", type: 'string' },
      keyEnv: { description: 'The environment variable that holds the key.', type: 'string' },
      body: { description: 'Further fields for each request.', type: 'object' },
    }),
    required: ['url', 'name'],
  },
  guard: choice('What the premise guard does. It is independent of `mode` and `write`.', 'warn', 'measure', 'off'),
  maxAnchors: positive(
    'The most sentences that a notice quotes, and that a report names. If absent, a report names five.',
  ),
  minAnchorLength: positive('The fewest characters that a phrase must have to be an anchor.'),
  maxNoticeTokens: positive('The budget of a notice, in tokens.'),
  maxNoticeChars: positive('The longest notice, in characters. Its opening and advice are kept under any limit.'),
  anchorsFile: { description: "One list of anchors, in place of the workspace's and the default one.", type: 'string' },
  judge: {
    description:
      "Let a model choose among the user's sentences. `auto` asks only the host's own; `true` asks `model` if there is one.",
    enum: [true, false, 'auto'],
  },
  mirror: flag("Write each session's last request to disk, as it went out and as it came in."),
  mirrorDir: folder('Where the mirror is kept.'),
  recall: choice(
    'Offer the recall tool from the first rewrite (`lazy`), or always, which keeps the cache (`eager`).',
    'lazy',
    'eager',
  ),
  locale: choice(
    'The language of all that a model or a person reads. `auto` follows the conversation.',
    'auto',
    'zh',
    'en',
  ),
  deadlineMs: {
    description: 'How long a strategy, a sink or the store may take.',
    type: 'integer',
    minimum: 1,
    maximum: 600_000,
  },
  workers: {
    description:
      'The most processes that work on large results and slow searches. With 0, the host does it all itself.',
    type: 'integer',
    minimum: 0,
    maximum: 32,
  },
  workerMemoryMb: {
    description: 'The heap that each of them may use, in MiB.',
    type: 'integer',
    minimum: 64,
    maximum: 16_384,
  },
}

/** What a policy can name. */
export interface Parts {
  readonly strategies: readonly Strategy[]
  readonly sinks: readonly Sink[]
}

const MODULE = folder('For one of your own: a path from the settings file, such as `./mine.mjs`, or an npm package.')

function optionsSchema(options: OptionSchemas | undefined): Schema {
  const description = 'Its own options.'
  if (!options) return { description, type: 'object' }
  const typed = Object.entries(options).map(([name, schema]) => {
    const type = Array.isArray(schema.default) ? 'array' : typeof schema.default
    return [name, schema.enum || schema.default === null ? schema : { type, ...schema }]
  })
  return { description, ...closed(Object.fromEntries(typed)) }
}

function strategySchema(strategy: Strategy | undefined): Schema {
  return closed({
    module: MODULE,
    enabled: flag('Whether the strategy runs.'),
    priority: { description: 'Higher runs first.', type: 'number', ...(strategy && { default: strategy.priority }) },
    tools: prefixes('Limits the strategy to the tools whose names start with one of these.'),
    options: optionsSchema(strategy && (strategy.options ?? {})),
  })
}

function sinkSchema(sink: Sink | undefined): Schema {
  return closed({
    module: MODULE,
    enabled: flag('Whether the sink is fed.'),
    options: optionsSchema(sink && (sink.options ?? {})),
  })
}

/** The JSON Schema of `strategies.yml`. An editor loads no modules, so `forEditors` lets any other name through. */
export function policySchema({ strategies, sinks }: Parts, forEditors = false): Schema {
  const byName = <Part extends { name: string }>(
    parts: readonly Part[],
    schemaOf: (part: Part | undefined) => Schema,
  ): Schema => ({
    ...closed(Object.fromEntries(parts.map(part => [part.name, schemaOf(part)]))),
    ...(forEditors && { additionalProperties: schemaOf(undefined) }),
  })
  const named = (description: string): Schema => ({ description, $ref: '#/definitions/strategies' })
  const rule = closed({
    tools: prefixes('Starts of tool names. `*` stands for any text.'),
    models: prefixes('Starts of model names, in any case, with or without their provider. `*` stands for any text.'),
    archive: flag('`false` keeps these results out of every store and file, and so from being rewritten or pruned.'),
    strategies: named('`enabled`, `priority` and `options` by strategy name.'),
  })
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Density Guard policy',
    ...closed({
      ...KEY_SCHEMAS,
      strategies: named('Settings by strategy name.'),
      rules: {
        description: 'Exceptions by tool and model. Of those that apply, the last wins.',
        type: 'array',
        items: rule,
      },
      sinks: { description: 'Settings by sink name.', ...byName(sinks, sinkSchema) },
    }),
    definitions: { strategies: byName(strategies, strategySchema) },
  }
}
