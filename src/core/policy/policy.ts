import { join } from 'node:path'
import type { Policy } from '../contract/policy.js'
import type { Layer, Preset, Settings, StrategySettings } from '../contract/settings.js'
import { mergeSettings } from './rules.js'

const PRESETS: Record<Preset, Settings> = {
  // Its stubs list the names in a result, which answer more than a long preview does.
  recommended: {
    mode: 'balanced',
    write: true,
    recall: 'eager',
    strategies: { pruner: { options: { previewChars: 80 } } },
  },
  density: {
    mode: 'safe',
    write: true,
    recall: 'lazy',
    strategies: {
      'line-numbers': { enabled: false },
      'repeat-lines': { enabled: false },
      messages: { enabled: false },
      listing: { options: { allForms: false } },
      'shared-folder': { enabled: false },
    },
  },
  paper: {
    mode: 'balanced',
    write: true,
    recall: 'eager',
    strategies: {
      pruner: { options: { timing: 'sliding', removePairs: true } },
      summarizer: { enabled: true },
      'repeat-lines': { enabled: false },
    },
  },
}

export function defaults(home: string): Policy {
  return {
    mode: 'shadow',
    write: false,
    policy: 'quality',
    protectedTools: ['cairn_'],
    store: 'files',
    archiveDir: join(home, 'archive'),
    liveHours: 24,
    ledgerDir: join(home, 'windows'),
    guard: 'warn',
    minAnchorLength: 4,
    maxNoticeTokens: 1000,
    anchorsFile: '',
    judge: false,
    surface: false,
    editSignedHistory: false,
    prices: 'auto',
    mirror: false,
    mirrorDir: join(home, 'mirror'),
    recall: 'lazy',
    locale: 'auto',
    deadlineMs: 10_000,
    workers: 4,
    workerMemoryMb: 1024,
    strategies: {},
    rules: [],
    sinks: {},
  }
}

/** `layers` run from the weakest to the strongest. The strongest that names a preset picks it, below them all. */
export function withPreset(layers: readonly Layer[], fallback: Preset | undefined): Layer[] {
  const preset = layers.findLast(({ settings }) => settings.extends)?.settings.extends ?? fallback
  return [...(preset ? [{ locate: () => `preset ${preset}`, settings: PRESETS[preset] }] : []), ...layers]
}

export function resolvePolicy(layers: readonly Layer[], home: string): Policy {
  return Object.freeze(layers.map(layer => layer.settings).reduce(overlay, defaults(home)))
}

function overlay(base: Policy, { extends: _preset, strategies, rules = [], sinks, ...keys }: Settings): Policy {
  const cards = keys.surface === undefined ? {} : { 'turn-cards': { enabled: keys.surface } }
  return {
    ...base,
    ...keys,
    strategies: mergeByName(mergeByName(base.strategies, cards), strategies),
    rules: [...base.rules, ...rules],
    sinks: mergeByName(base.sinks, sinks),
  }
}

function mergeByName<Given extends Pick<StrategySettings, 'options'>>(
  base: Readonly<Record<string, Given>>,
  over: Readonly<Record<string, Given>> = {},
): Record<string, Given> {
  const merged = Object.entries(over).map(([name, settings]) => [name, mergeSettings(base[name], settings)])
  return { ...base, ...Object.fromEntries(merged) }
}
