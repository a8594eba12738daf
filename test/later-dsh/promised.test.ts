import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../support/cli.js'
import { bash, onClaude, realDsh } from '../support/dsh-process.js'
import { COMMANDS, liveAndReplayed, WORKSPACE } from '../support/promised.js'
import { filesBelow } from '../support/scratch.js'

test.each([
  ['its default model', () => [], false],
  ['a Claude that signs its thinking', onClaude, true],
])('a replay promises what DSH gets on %s, within two points', async (_, model, isSigned) => {
  const dsh = await realDsh({ version: '0.2.1', files: WORKSPACE })
  dsh.configure(model(dsh))
  const session = async () => {
    dsh.script = COMMANDS.map(bash)
    await dsh.run('--profile', 'headless', 'Run the reports.')
    return dsh.requests.splice(0)
  }
  const plain = await session()
  const [log] = filesBelow(join(process.env.DSH_HOME, 'sessions')).filter(path => path.endsWith('.zstd'))
  await dsh.run('plugin', '--profile', 'headless', 'add', ROOT)
  const guarded = await session()
  const { live, replayed, report } = liveAndReplayed(guarded, plain, log)
  expect(live).toBeGreaterThan(10)
  expect(Math.abs(live - replayed)).toBeLessThan(2)
  expect(report.signer !== undefined).toBe(isSigned)
})
