import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expand } from '../../src/index.js'
import { bodyOf, compress, testGuard } from '../support/guard.js'
import { clock, linesOf } from '../support/texts.js'

const FILE = 'packages/server/src/v-2-routes'

test('matches and context stand under their file, also when its name looks like context', async () => {
  const grep = `${linesOf(12, i => `${FILE}/${i >> 2}.ts-${i * 9}-before\n${FILE}/${i >> 2}.ts:${i * 9 + 1}:hit: ${i}\n--`)}\nBinary file x matches\n`
  const { text } = await compress(grep)
  expect(bodyOf(text).split('\n').slice(0, 5)).toEqual([`${FILE}/0.ts`, '0-before', '1:hit: 0', '--', '9-before'])
  expect(expand(text)).toBe(grep)
})

test('paths stand under their folder, one level deep', async () => {
  const found = `${linesOf(40, i => `./${FILE}/group${i >> 3}/file ${i}.ts`)}\n`
  const { text } = await compress(found)
  expect(bodyOf(text).split('\n').slice(0, 3)).toEqual([`./${FILE}/group0/`, ' file 0.ts', ' file 1.ts'])
  expect(expand(text)).toBe(found)
})

test.each([
  ['Windows matches', linesOf(30, i => `C:\\work\\项目\\src\\main\\module${i >> 3}.cs:${i}:var x;\r`)],
  ['Windows paths', linesOf(40, i => `C:\\work\\项目\\src\\main\\module${i}.cs\r`)],
  ['matches in logs', linesOf(30, i => `var/log/services/checkout/app.log:${i}:${clock(i)} ERROR timeout`)],
])('%s come back byte for byte', async (_, listing) => {
  const { text, decision } = await compress(listing)
  expect(decision.strategy).toBe('listing')
  expect(expand(text)).toBe(listing)
})

test('stray lines never make a listing decode to something else', async () => {
  const guard = await testGuard()
  const stray = fc.constantFrom('', '--', ' indented', '12:bare', '7-', 'a/', `${FILE}/0.ts`, 'find: denied')
  const grouped = { matches: 0, paths: 0 }
  await fc.assert(
    fc.asyncProperty(fc.boolean(), fc.array(fc.tuple(fc.nat(60), stray), { maxLength: 3 }), async (isGrep, strays) => {
      const lines = linesOf(60, i => `${FILE}/${isGrep ? `${i >> 4}.ts:${i}:x` : `${i}.ts`}`).split('\n')
      for (const [at, line] of strays) lines.splice(at, 0, line)
      const listing = lines.join('\n')
      const { text, decision } = await guard.session().compress({ text: listing })
      expect(decision.attempts).toEqual([])
      expect(text === listing ? text : expand(text)).toBe(listing)
      if (decision.strategy === 'listing' && strays.length > 0) grouped[isGrep ? 'matches' : 'paths']++
    }),
  )
  expect(grouped.matches).toBeGreaterThan(20)
  expect(grouped.paths).toBeGreaterThan(20)
})

test('matches that the host has grouped already stay whole, also when they are lines of a log', async () => {
  const text = `Found 90 matches\n\napp.log\n${linesOf(90, i => `Line ${i}: ${clock(i)} INFO served ${i}`)}`
  expect((await compress(text)).text).toBe(text)
})
