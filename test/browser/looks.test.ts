import { expect, test } from 'vitest'
import { flawsOf, openPage, photograph, poll } from '../support/browser.js'
import { cli } from '../support/cli.js'
import { compactedSession, dashboard, homeGuard, named, record, request } from '../support/panel.js'
import { serviceLog, times } from '../support/texts.js'

const DAY_MS = 86_400_000

test('every page is accessible and fits its window, in both themes, languages and widths, and loads nothing from elsewhere', async () => {
  cli(['anchor', 'add', 'Answer in the language of the question.'])
  cli(['compress'], { input: serviceLog() })
  for (const nth of times(11, i => i + 1)) {
    const tokens = nth === 4 ? request(20_000, 45_000) : request(60_000 + 31_000 * (nth % 5), 30_000)
    await record(
      `older-${nth}`,
      [named(`/srv/${['billing', 'docs-site', 'etl'][nth % 3]}`), { ...tokens, off: ['no-window'] }],
      Date.now() - nth * DAY_MS,
    )
  }
  await (await compactedSession(await homeGuard(), 'session-7f3a')).goOn()
  await record('session-7f3a', [named('/srv/checkout')])
  const panel = await dashboard()
  const session = 'session-7f3a'
  const { decisions } = await panel.get('timeline', { sessionId: session })
  const decision = decisions.findLast(({ outcome }) => outcome === 'rewritten').id
  const pages = {
    list: [{ list: 'all' }, '.dg-sessions'],
    steps: [{ session }, '[data-outcome=recalled]'],
    decision: [{ session, kind: 'rewrites', decision }, '[data-side=rewrite] pre'],
    memory: [{ session, tab: 'memory' }, 'blockquote'],
    windows: [{ session, tab: 'windows' }, '.dg-windows'],
    loss: [{ session: 'older-4' }, '[role=status] ~ .dg-chart'],
  }
  const { page, errors } = await openPage(panel.url, { locale: 'en-US' })
  const elsewhere = []
  page.on('request', sent => sent.url().startsWith(panel.url) || elsewhere.push(sent.url()))
  await page.reload()
  // Each pair of a theme, a language and a width occurs once.
  for (const [colorScheme, language, width] of [
    ['light', 'en', 1180],
    ['dark', 'en', 380],
    ['dark', 'zh', 1180],
    ['light', 'zh', 380],
  ]) {
    await page.emulateMedia({ colorScheme })
    await page.setViewportSize({ width, height: 1240 })
    if ((await page.locator('.dg-panel').getAttribute('lang')) !== language) await page.locator('.dg-language').click()
    for (const [name, [place, ready]] of Object.entries(pages)) {
      await page.goto(panel.at(place))
      await page.locator(ready).first().waitFor()
      await photograph(page, `${name}-${colorScheme}-${language}-${width}`)
      expect([name, colorScheme, width, await flawsOf(page)]).toEqual([name, colorScheme, width, []])
    }
    await poll(async () => (await page.locator('svg text').first().boundingBox()).height).toBeGreaterThan(10)
  }
  expect([errors, elsewhere]).toEqual([[], []])
})
