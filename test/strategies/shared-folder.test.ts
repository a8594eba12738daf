import { expect, test } from 'vitest'
import { expand } from '../../src/index.js'
import { bodyOf, compress } from '../support/guard.js'
import { roundTrips } from '../support/round-trips.js'
import { linesOf } from '../support/texts.js'

const ROOT = '/srv/checkouts/harbour-shop/packages/server/'
const counts = linesOf(40, i => `   ${i + 10} ${ROOT}part${i}/index.ts`)

test('rows about files say their folder once, and every row stays', async () => {
  const { text } = await compress(`${counts}\n  900 total\n`)
  expect(bodyOf(text)).toBe(`…/ = ${ROOT}\n${counts.replaceAll(ROOT, '…/')}\n  900 total\n`)
  expect(expand(text)).toBe(`${counts}\n  900 total\n`)
})

test.each([`12:  run ${ROOT}a`, `a.sh:run ${ROOT}a`, `load "${ROOT}a"`, `cp ${ROOT}a b;`, `- ${ROOT}a`])(
  'what an agent may copy stays as it is: %s',
  async line => {
    const { text, decision } = await compress(`${counts}\n${line}`)
    expect(decision.strategy).toBe('shared-folder')
    expect(text.endsWith(`\n${line}`)).toBe(true)
  },
)

test.each([
  ['a script', `#!/bin/sh\n${linesOf(40, i => `touch ${ROOT}${i}`)}`, {}],
  ['web addresses', linesOf(40, i => `see https://shop.example${ROOT}${i}`), {}],
  ['prose', linesOf(40, i => (i % 4 ? 'We had a look.' : `Then we read ${ROOT}${i} again.`)), {}],
  ['all under the preset density', counts, { extends: 'density' }],
  ['all under the strict policy', counts, { policy: 'strict' }],
])('it leaves alone %s', async (_, text, settings) => {
  expect((await compress(text, settings)).text).toBe(text)
})

test('it decodes to the same bytes or is not proposed, whatever lines stray in', async () => {
  const strays = ['', '…/ = /a/', 'see …/b', '…\\c', '…', `${ROOT}`, `[${ROOT}$&]`, `x${ROOT}`]
  expect(await roundTrips(counts, strays, 'folder/1')).toBeGreaterThan(20)
})
