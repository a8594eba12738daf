import type { Settings } from '../../core/contract/settings.js'
import { fieldsOf } from '../../formats/wire.js'

/** Density's `surfaceMinRatio` is an option of turn cards here, and its `board` has no counterpart. */
export function settingsOf(config: unknown): Settings {
  const { surfaceMinRatio: minRatio, board: _board, ...settings } = fieldsOf(config)
  if (minRatio === undefined) return settings
  const strategies = fieldsOf(settings.strategies)
  const cards = fieldsOf(strategies['turn-cards'])
  return {
    ...settings,
    strategies: { ...strategies, 'turn-cards': { ...cards, options: { minRatio, ...fieldsOf(cards.options) } } },
  }
}
