import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { isTrusted } from '../../src/config/trust.js'
import { expand } from '../../src/index.js'
import { cli, ROOT } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { scratch } from '../support/scratch.js'

// Each folder was written by the release that it is named after, and is never edited.
describe.each(readdirSync(`${ROOT}test/fixtures`).filter(name => name.startsWith('release-')))(
  'what %s stored',
  release => {
    const folder = join(ROOT, 'test/fixtures', release)
    const { erased, ledgers, requests } = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'))

    test.each([
      ['as a home folder', home => cpSync(join(folder, 'home'), home, { recursive: true })],
      ['as an export', () => cli(['import', join(folder, 'export.jsonl')])],
    ])('opens whole %s: the same ledgers, the same bytes, and every marker', async (_, restore) => {
      const home = process.env.DENSITY_HOME
      restore(home)
      const { sessions } = JSON.parse(cli(['stats', '--json']).out)
      expect(Object.fromEntries(sessions.map(({ id, requests, saved }) => [id, { requests, net: saved.net }]))).toEqual(
        ledgers,
      )
      expect(cli(['export'])).toMatchObject({ status: 0, err: `exported ${sessions.length} session(s)\n` })
      expect(cli(['recall', erased]).err).toContain('was erased')

      // Under a policy that would decide nothing of the kind, so that only the store can give these bytes.
      const guard = await testGuard({ home, settings: { mode: 'shadow' } })
      for (const { session, history, sent } of requests) {
        for (const [marker] of JSON.stringify(sent).matchAll(/#density-\w+/g))
          expect((await guard.session(session).recall({ marker })).isError).toBe(false)
        expect((await guard.session(session).prepare(history, { format: 'chat' })).messages).toEqual(sent)
      }
    })

    test('keeps its policy, its trust and its lossless forms', () => {
      const home = scratch()
      cpSync(join(folder, 'home'), home, { recursive: true })
      expect([cli(['strategies'], { env: { DENSITY_HOME: home } }).status, isTrusted('/projects/shop', home)]).toEqual([
        0,
        true,
      ])
      const { history, sent } = requests[0]
      expect(JSON.parse(expand(sent[2].content))).toEqual(JSON.parse(history[2].content))
      expect(expand(sent.at(-1).content)).toBe(history.at(-1).content)
    })
  },
)
