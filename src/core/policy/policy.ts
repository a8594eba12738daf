import { join } from 'node:path'
import type { Layer, Preset, Settings, StrategySettings } from './settings.js'

/** The settings in force: every key has a value. */
export type Policy = Required<Omit<Settings, 'extends'>>

export const PRESETS: Record<Preset, Settings> = {
  recommended: { mode: 'balanced', write: true, recall: 'eager' },
  density: { mode: 'safe', write: true, recall: 'lazy' },
  paper: { mode: 'balanced', write: true, recall: 'eager' },
}

export function defaults(home: string): Policy {
  return {
    mode: 'shadow',
    write: false,
    policy: 'quality',
    protectedTools: ['cairn_'],
    archiveDir: join(home, 'archive'),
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
  for (const [name, settings] of Object.entries(strategies)) {
    merged[name] = { ...merged[name], ...settings, options: { ...merged[name]?.options, ...settings.options } }
  }
  return { ...base, ...keys, strategies: merged }
}

export function rewritesEntries({ mode, write }: Policy): boolean {
  return write && mode !== 'shadow'
}
