import { expect, test } from 'vitest'
import { openPage, poll } from '../support/browser.js'
import { cli } from '../support/cli.js'
import {
  CORRECTION,
  compactedSession,
  dashboard,
  homeGuard,
  MARKUP,
  named,
  passed,
  RULES,
  record,
  request,
} from '../support/panel.js'
import { requestsOf, step, user } from '../support/sessions.js'
import { serviceLog, times } from '../support/texts.js'

async function visit(place = {}) {
  const panel = await dashboard()
  const { page, errors } = await openPage(panel.at(place), { locale: 'en-US' })
  const card = name => page.getByRole('region', { name, exact: true })
  return { panel, page, errors, card, text: selector => page.locator(selector).allTextContents() }
}

test('an empty page says what to do, and then every session is found by search and by page', async () => {
  const { page, text } = await visit()
  await page.getByText('density-guard compress FILE').waitFor()
  for (const nth of times(30, i => i)) await record(`s${nth}`, [named(`/srv/shop${nth}`), request(9, 5)], 1e12 + nth)
  await poll(() => text('.dg-savings strong')).toEqual(['30', '120', '$0.00036'])
  await page.getByRole('button', { name: 'Next' }).click()
  await poll(() => text('.dg-sessions a')).toEqual(times(5, i => `shop${4 - i}`))
  await page.getByRole('searchbox').pressSequentially('gptme shop17')
  await page.reload()
  await poll(() => text('.dg-sessions a')).toEqual(['shop17'])
})

test('all of 700 decisions can be reached, and the address of one survives a reload', async () => {
  await record('s', times(700, i => [passed(`tool${i}`), request(9, 9, { sentUncached: 0 })]).flat())
  const { page, text } = await visit({ session: 's' })
  await page.getByRole('textbox', { name: 'Page' }).fill('14')
  await page.getByText('tool0 ·').click()
  await page.reload()
  await poll(() => text('[aria-expanded=true]')).toEqual([expect.stringMatching(/^Step 1skippedtool0 /)])
})

test('all of an original of 300,000 characters can be reached, with line numbers and its marker', async () => {
  const { out } = cli(['compress', '--session', 's'], { input: serviceLog(5000) })
  const { page, text } = await visit({ session: 's' })
  await page.locator('[data-outcome=rewritten]').click()
  await page.getByRole('navigation', { name: 'Pages: Original' }).getByRole('textbox').fill('10')
  expect(await page.locator('[data-line="5000"]').textContent()).toContain('/items/4999 ')
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write'])
  await page.getByRole('button', { name: 'Copy' }).click()
  await page.getByRole('button', { name: 'Copied' }).waitFor()
  const copied = await page.evaluate(() => navigator.clipboard.readText())
  expect(copied).toContain(`density-guard recall ${/density-\w+/.exec(out)[0]} --all`)
  expect(await text('[data-side=rewrite] pre')).toEqual([out])
})

test('a session with results and no request shows its real saving', async () => {
  const { err } = cli(['compress', '--session', 's'], { input: serviceLog(300) })
  const [before, after] = err.match(/\d+/g).map(Number)
  const { card } = await visit({ session: 's' })
  expect(await card('Net savings').textContent()).toContain(`${Math.round(100 - (100 * after) / before)}% of`)
})

test("a bill that rose is a warning and nothing green, at the user's own price", async () => {
  await record('s', [request(1_000_000, 600_000, { rawUncached: 0, sentUncached: 96_667 })])
  const { page, card } = await visit({ session: 's' })
  expect(await page.getByRole('status').textContent()).toContain('The input bill rose by 47%')
  const tones = [card('Net savings'), card('Extra cost')].map(one => one.getAttribute('data-tone'))
  expect(await Promise.all(tones)).toEqual(['amber', 'red'])
  await page.getByText('Prices: $3.00 per million input tokens (assumed)').click()
  await page.getByRole('textbox', { name: /^Dollars/ }).fill('10')
  await page.reload()
  expect(await card('Extra cost').locator('strong').textContent()).toBe('+$0.47')
})

test('a saving of 99.6% is not called 100%', async () => {
  await record('s', [request(100_000, 400)])
  expect(await (await visit({ session: 's' })).card('Net savings').textContent()).toContain('99.6% of 100k')
})

test('the counts on the cards agree, where notices outweigh the messages and premises were checked twice', async () => {
  const check = [{ type: 'compacted' }, { type: 'premises-checked', premises: 7, lost: 6, watched: [], attempts: [] }]
  await record('s', [...check, ...check, request(246, 460, { notice: 214 })])
  const { card } = await visit({ session: 's' })
  await poll(() => card('Last request').locator('strong, p').allTextContents()).toEqual([
    '460',
    'sent; 246 without Density',
    '214 of it is our notices',
  ])
  expect(await card('Premises lost').textContent()).toContain('6of 7 at the last check')
})

test('a session in shadow mode says so, with what it would save, how to switch on, and what failed', async () => {
  const sinks = [{ name: 'webhook', write: () => Promise.reject(new Error(MARKUP)) }]
  const guard = await homeGuard({ mode: 'shadow' }, { sinks })
  await requestsOf(guard.session('s'), [user('Go.'), ...step('bash', {}, serviceLog())])
  await guard.close()
  const { page, card, text, errors } = await visit({ session: 's' })
  await page.locator('[data-outcome=failure]').first().click()
  expect(await card('Would have saved').locator('strong').textContent()).toMatch(/^\d.*k$/)
  expect(await card('What is on').textContent()).toMatch(/✓ guard.*Off: entry rewrites.*only measures.*mode: balanced/)
  expect([await text('.dg-mode'), await text('.dg-why'), errors]).toEqual([['shadow'], [MARKUP], []])
})

test('after a compaction the pressure is the new one, and all lost premises are there', async () => {
  await compactedSession(await homeGuard(), 's')
  const { page, card, text } = await visit({ session: 's' })
  expect(await card('Pressure').locator('strong').textContent()).toBe('0.1%')
  await page.getByRole('link', { name: 'see what is carried' }).click()
  await poll(() => text('blockquote')).toEqual([...RULES, CORRECTION])
  expect(await text('.dg-words p')).toContainEqual(`Replaced by: #8 ${CORRECTION}`)
})

test('a point of the chart has a tooltip and leads to its decisions, by mouse and by keyboard', async () => {
  await (await compactedSession(await homeGuard(), 's')).goOn()
  const { page, text } = await visit({ session: 's' })
  const { x, y } = await page.locator('circle.dg-pruned').first().boundingBox()
  await page.mouse.click(x + 4, y + 4)
  await poll(() => text('.dg-tip')).toEqual([expect.stringMatching(/^Step \d+sent .*pruned/)])
  const [name] = await text('.dg-tip b')
  await poll(async () => new Set(await text('.dg-decisions small'))).toEqual(new Set([name]))
  expect(await text('.dg-decisions .dg-tag')).toEqual(expect.arrayContaining(['pruned', 'cache break']))
  await page.keyboard.press('End')
  await poll(() => text('.dg-tip')).toEqual([expect.stringContaining('compaction')])
  await page.keyboard.press('Enter')
  await poll(() => text('.dg-decisions .dg-tag')).toEqual(['cache break', 'warning', 'compaction', 'recall'])
  expect(await page.locator('svg :is(.dg-compacted, .dg-recalled)').count()).toBe(2)
})

test('while two sessions are active the page stays where it is, and so do the rows and the focus', async () => {
  for (const [at, id] of ['a', 'b'].entries()) await record(id, [request(9, 5)], 1e12 + at)
  const { page, text } = await visit()
  const focused = () => page.evaluate(() => `${document.activeElement.tagName} ${document.activeElement.textContent}`)
  await page.getByRole('link', { name: 'b', exact: true }).focus()
  await record('a', [request(9, 5)])
  await poll(() => text('.dg-sessions td:nth-child(3)')).toEqual(['1', '2'])
  expect([await text('.dg-sessions a'), await focused()]).toEqual([['b', 'a'], 'A b'])
  await page.keyboard.press('Enter')
  await poll(focused).toBe('H2 b')
  await record('b', [passed('of-b')])
  await record('a', [passed('of-a')], Date.now() + 1000)
  await page.getByText('of-b').waitFor()
  expect(await focused()).toBe('H2 b')
  await page.goBack()
  await poll(focused).toBe('A b')
})

test('a forgotten text leaves the screen, and a new session with the same id stands alone', async () => {
  const compress = word =>
    cli(['compress', '--session', 's', '--tool', word], { input: serviceLog(200, { 9: `ERROR ${word}` }) })
  compress('first')
  const { page, text } = await visit({ session: 's' })
  const open = async () => {
    await page.locator('[data-outcome=rewritten]').click()
    await poll(() => page.locator('pre').count()).toBe(2)
  }
  await open()
  cli(['forget', '--session', 's'])
  await page.getByText('or it was forgotten').waitFor()
  expect(await text('pre')).toEqual([])
  const { out } = compress('second')
  await poll(() => text('.dg-decisions button span')).toEqual([expect.stringContaining('second')])
  await open()
  cli(['forget', /density-\w+/.exec(out)[0]])
  await poll(() => text('.dg-text p')).toEqual(times(2, () => 'This text was erased.'))
})

test('the error goes when the server is back, in an open decision too', async () => {
  cli(['compress', '--session', 's'], { input: serviceLog() })
  const { panel, page } = await visit({ session: 's' })
  await page.locator('[data-outcome=rewritten]').waitFor()
  await panel.stop()
  await page.locator('[data-outcome=rewritten]').click()
  await poll(() => page.getByRole('alert').count()).toBe(3)
  await dashboard(new URL(panel.url).port)
  await poll(async () => [await page.getByRole('alert').count(), await page.locator('pre').count()]).toEqual([0, 2])
})

test('a session opens whatever its id, which stays text', async () => {
  const ids = [' leading', 'two  spaces ', 'a&b=c#d+e%20/会话', MARKUP]
  for (const [nth, id] of ids.entries()) await record(id, [passed(`tool${nth}`)], 1e12 - nth)
  const { page, text } = await visit()
  for (const [nth, id] of ids.entries()) {
    await page.locator('.dg-sessions a').nth(nth).click()
    await page.reload()
    await page.getByText(`tool${nth} ·`).waitFor()
    expect([await text('.dg-id'), await text('img')]).toEqual([[id], []])
    await page.getByRole('link', { name: 'All sessions' }).click()
  }
})

test('the language can be switched, for causes and cures too, and the choice lasts', async () => {
  await record('s', [{ ...request(9, 5), off: ['signed-thinking'] }])
  const { page } = await visit({ session: 's' })
  await page.getByRole('button', { name: '中文' }).click()
  await page.getByText('该模型会对思考内容签名').waitFor()
  await page.reload()
  expect(await page.locator('.dg-panel').getAttribute('lang')).toBe('zh')
  await page.getByRole('button', { name: 'English' }).click()
  await page.getByText('this model signs its thinking').waitFor()
})
