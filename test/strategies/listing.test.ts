import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expand } from '../../src/index.js'
import { bodyOf, compress, testGuard } from '../support/guard.js'
import { roundTrips } from '../support/round-trips.js'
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

test('matches that the host has grouped already keep every row, also when they are lines of a log', async () => {
  const text = `Found 90 matches\n\napp.log\n${linesOf(90, i => `Line ${i}: ${clock(i)} INFO served ${i}`)}`
  const sent = (await compress(text)).text
  for (let i = 1; i < 90; i++) expect(sent).toContain(`\n${i}: ${clock(i)} INFO served ${i}`)
  expect(expand(sent)).toBe(text)
})

const ROOT = '/srv/checkouts/harbour-shop/packages/server/src/'
const SOURCE = `  run ${ROOT}main.ts`
const labelled = linesOf(24, i => `${ROOT}part${i}/a.ts:\n  Line 3: ${SOURCE}\n  Line 9: \tnext()\n`)
const unnumbered = linesOf(48, i => `${ROOT}part${i >> 1}/a.ts:${SOURCE}`)
const numbered = linesOf(48, i => `${ROOT}part${i >> 1}/a.ts:${i + 1}:${SOURCE}`)

test.each([
  ['matches/1', labelled, ['…/part0/a.ts:', `  Line 3: ${SOURCE}`, '9: \tnext()', '', '…/part1/a.ts:', `3: ${SOURCE}`]],
  ['grep-plain/1', unnumbered, ['…/part0/a.ts', `:${SOURCE}`, `:${SOURCE}`, '…/part1/a.ts']],
  ['grep/2', numbered, ['…/part0/a.ts', `1:${SOURCE}`, `2:${SOURCE}`, '…/part1/a.ts']],
])('%s says the shared folder once, and never touches matched text', async (codec, listing, rows) => {
  const { text } = await compress(`${listing}\n`)
  expect(text).toContain(`[${codec}: `)
  expect(
    bodyOf(text)
      .split('\n')
      .slice(0, rows.length + 1),
  ).toEqual([`…/ = ${ROOT}`, ...rows])
  expect(expand(text)).toBe(`${listing}\n`)
})

test('matches are grouped among the lines of another command', async () => {
  const mixed = `${linesOf(20, i => `step ${i} is done`)}\n${linesOf(30, i => `${FILE}/a.ts:${i + 1}:load(${i})`)}`
  const { text } = await compress(mixed)
  expect(text).toContain(`step 19 is done\n${FILE}/a.ts\n1:load(0)\n`)
  expect(expand(text)).toBe(mixed)
})

test('the preset density keeps to the first forms', async () => {
  for (const listing of [labelled, unnumbered])
    expect((await compress(listing, { extends: 'density' })).text).toBe(listing)
  expect((await compress(numbered, { extends: 'density' })).text).toContain('[grep/1: ')
})

test.each([
  ['matches/1', labelled],
  ['grep-plain/1', unnumbered],
  ['grep/2', numbered],
])('%s decodes to the same bytes or is not proposed, whatever lines stray in', async (codec, listing) => {
  const strays = ['', '--', ':bare', '12: bare', 'Line 4: x', ' indented', '…/ = /a/', 'see …/b', `${ROOT}x\r`, 'a b']
  expect(await roundTrips(listing, strays, codec)).toBeGreaterThan(20)
})
