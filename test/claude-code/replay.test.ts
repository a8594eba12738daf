import { join } from 'node:path'
import { expect, test } from 'vitest'
import { bash, claudeCode } from '../support/claude-code.js'
import { COMMANDS, liveAndReplayed, WORKSPACE } from '../support/promised.js'

/** The commands would bring a prune, which this host and model must not be promised. */
function work(host) {
  const file_path = join(host.workspace, 'cart.js')
  const read = { name: 'Read', input: { file_path } }
  const edit = { name: 'Edit', input: { file_path, old_string: 'check21(', new_string: 'verify21(' } }
  const failing = bash('head -n 100 app.log; exit 1')
  return host.run('Mend the cart.', [read, edit, [read, failing], ...COMMANDS.map(bash)])
}

test('a replay of a session without the plugin promises what the session with it saves, within two points', async () => {
  const [withUs, without] = [claudeCode(WORKSPACE), claudeCode(WORKSPACE)]
  without.ours('uninstall', 'claude-code')
  const [guarded, plain] = [await work(withUs), await work(without)]
  const log = join(without.home, '.claude/projects')
  const { live, replayed, report } = liveAndReplayed(guarded.requests, plain.requests, log)

  expect(live).toBeGreaterThan(15)
  expect(Math.abs(live - replayed)).toBeLessThan(2)
  expect(report).toMatchObject({ skippedLines: 0, otherwise: { supposing: 'another-model' } })

  // The ledger does not see the system prompt, so its amounts are compared, and not its shares.
  const { netSaved, billSaved } = withUs.ledger(guarded.session).epoch
  const pointsOff = (saved, { before, after }) => (100 * Math.abs(saved - (before - after))) / before
  expect(pointsOff(netSaved, report.tokens)).toBeLessThan(2)
  expect(pointsOff(billSaved, report.bill)).toBeLessThan(2)
})
