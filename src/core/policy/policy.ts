import { join } from 'node:path'
import type { Layer, Preset, Settings, StrategySettings } from './settings.js'

/** The settings in force: every key has a value. */
export type Policy = Required<Omit<Settings, 'extends' | 'model'>> & Pick<Settings, 'model'>

export const PRESETS: Record<Preset, Settings> = {
  // Its stubs list the names in a result, which answer more than a long preview does.
  recommended: {
    mode: 'balanced',
    write: true,
    recall: 'eager',
    strategies: { pruner: { options: { previewChars: 80 } } },
  },
  density: { mode: 'safe', write: true, recall: 'lazy' },
  paper: {
    mode: 'balanced',
    write: true,
    recall: 'eager',
    strategies: { pruner: { options: { timing: 'sliding', removePairs: true } }, summarizer: { enabled: true } },
  },
}

export function defaults(home: string): Policy {
  return {
    mode: 'shadow',
    write: false,
    policy: 'quality',
    protectedTools: ['cairn_'],
    archiveDir: join(home, 'archive'),
    ledgerDir: join(home, 'windows'),
    guard: 'warn',
    maxAnchors: 5,
    minAnchorLength: 4,
    maxNoticeChars: 1500,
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
    strategies: {},
  }
}

/** `layers` run from the weakest to the strongest. The strongest that names a preset picks it, below them all. */
export function resolvePolicy(layers: readonly Layer[], home: string, fallbackPreset?: Preset): Policy {
  const preset = layers.findLast(({ settings }) => settings.extends)?.settings.extends ?? fallbackPreset
  const ordered = [...(preset ? [PRESETS[preset]] : []), ...layers.map(layer => layer.settings)]
  return Object.freeze(ordered.reduce(overlay, defaults(home)))
}

function overlay(base: Policy, { extends: _preset, strategies = {}, ...keys }: Settings): Policy {
  const merged: Record<string, StrategySettings> = { ...base.strategies }
  if (keys.surface !== undefined) merged['turn-cards'] = { ...merged['turn-cards'], enabled: keys.surface }
  for (const [name, settings] of Object.entries(strategies)) {
    merged[name] = { ...merged[name], ...settings, options: { ...merged[name]?.options, ...settings.options } }
  }
  return { ...base, ...keys, strategies: merged }
}

export function rewritesEntries({ mode, write }: Policy): boolean {
  return write && mode !== 'shadow'
}

export function editsHistory({ mode, write }: Policy): boolean {
  return write && mode === 'balanced'
}
