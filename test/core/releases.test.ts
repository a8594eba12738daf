import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { isTrusted } from '../../src/config/trust.js'
import { expand } from '../../src/index.js'
import { cli } from '../support/cli.js'
import { expectToOpenWhole, RELEASES, rewritesIn } from '../support/releases.js'

const codecOf = rewrite => /^\[([a-z-]+\/\d+)[ :]/m.exec(rewrite)?.[1]
const losslessIn = ({ requests }) => requests.flatMap(rewritesIn).filter(([rewrite]) => codecOf(rewrite))

describe.each(RELEASES)('what $name stored', release => {
  const copyHome = () => cpSync(join(release.folder, 'home'), process.env.DENSITY_HOME, { recursive: true })

  test.each([
    ['as a home folder', copyHome],
    ['as an export', () => expect(cli(['import', join(release.folder, 'export.jsonl')]).status).toBe(0)],
  ])('opens whole %s: the same ledgers, the same bytes, and every marker', async (_, restore) => {
    restore()
    await expectToOpenWhole(release)
  })

  test('keeps its policy and its trust', () => {
    copyHome()
    expect([cli(['strategies']).status, isTrusted('/projects/shop', process.env.DENSITY_HOME)]).toEqual([0, true])
  })

  test('keeps its lossless forms', () => {
    expect(losslessIn(release).length).toBeGreaterThan(1)
    for (const [rewrite, original] of losslessIn(release)) {
      const codec = codecOf(rewrite)
      const valuesOf = text =>
        (codec.startsWith('jsonl') ? text.trim().split('\n') : [text]).map(one => JSON.parse(one))
      if (codec.startsWith('json')) expect(valuesOf(expand(rewrite))).toEqual(valuesOf(original))
      else expect(expand(rewrite)).toBe(original)
    }
  })
})
