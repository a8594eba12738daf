import { expect, test } from 'vitest'
import { markerIn } from '../support/guard.js'
import {
  answer,
  cacheBreaks,
  chores,
  code,
  coldRequest,
  edit,
  read,
  requestsOf,
  shell,
  step,
  testSession,
  user,
} from '../support/sessions.js'
import { prose } from '../support/texts.js'

const SURFACE = { surface: true }
const [failing, failure] = step('bash', { command: 'npm test' }, 'FAIL cart.test.ts\n[exit code: 1]')
const TURN = [
  user('Fix the cart,\nand keep prices in cents.'),
  ...read('src/cart.ts', code('cart')),
  ...read('src/tax.ts', code('tax')),
  { ...failing, content: 'TODO: the rounding of refunds.\nRunning the tests.' },
  failure,
  ...edit('src/cart.ts'),
  answer('The cart adds up now.'),
]

test("a finished turn is the user's request as it was, and a card", async () => {
  const [request, card, next, ...rest] = await coldRequest([...TURN, user('Thanks.')], SURFACE)
  expect([request, next, rest]).toEqual([TURN[0], user('Thanks.'), []])
  expect(card.content.split('\n').slice(1)).toEqual([
    ...[
      'Files changed:',
      '- src/cart.ts',
      'Files read:',
      '- src/tax.ts',
      'Commands:',
      '- npm test',
      'Errors met:',
      '- FAIL cart.test.ts',
    ],
    ...['Noted as open on the way:', '- TODO: the rounding of refunds.', 'Outcome:', 'The cart adds up now.'],
  ])
})

test('the whole turn is behind its marker, and the card keeps its bytes', async () => {
  const session = await testSession(SURFACE)
  const requests = await requestsOf(session, [...TURN, user('Thanks.'), ...chores(3)])
  expect(cacheBreaks(requests)).toBe(1)
  const marker = markerIn(requests.at(-1).messages[1].content)
  for (const query of ['lookUp(table, 149)', 'Running the tests', 'npm test', 'adds up now']) {
    expect((await session.recall({ marker, query, count: true })).text).toMatch(/ [12] matches/)
  }
  expect((await session.snapshot()).saved.turnCount).toBe(1)
})

test.each([
  ['without surface', [...TURN, user('Thanks.')], {}],
  ['while it is the last', TURN, SURFACE],
  ['if the user cut in', [...TURN.slice(0, -1), user('Stop.')], SURFACE],
  ['if it is all writing', [user('Draft it.'), answer(prose()), user('Good.')], SURFACE],
  ['if a card would save little', [user('Go.'), ...chores(1), answer('Done.'), user('Good.')], SURFACE],
  [
    'if it holds a protected result',
    [user('Go.'), ...shell('a'), ...step('cairn_get', {}, 'memory'), answer('Done.'), user('Good.')],
    SURFACE,
  ],
  [
    'if it is among keepTurns',
    [...TURN, user('Thanks.')],
    { ...SURFACE, strategies: { 'turn-cards': { options: { keepTurns: 1 } } } },
  ],
])('a turn stays whole %s', async (_, history, settings) => {
  expect(await coldRequest(history, settings)).toEqual(history)
})

test('a rewind into the turn brings it back, and a file read again after its card is whole', async () => {
  const session = await testSession(SURFACE)
  const again = read('src/tax.ts', code('tax'))
  expect((await requestsOf(session, [...TURN, user('Again.'), ...again])).at(-1).messages.at(-1)).toEqual(again[1])
  expect((await session.prepare(TURN.slice(0, 5), { format: 'chat' })).messages).toEqual(TURN.slice(0, 5))
})
