import { expect, test } from 'vitest'
import { flawsOf, openPage, photograph, poll } from '../support/browser.js'
import { ROOT } from '../support/cli.js'
import { bash, realDsh, smallWindow } from '../support/dsh-process.js'
import { MARKUP } from '../support/panel.js'
import { output } from '../support/sessions.js'
import { recordsJson, serviceLog, sourceCode, times } from '../support/texts.js'

test('the panel inside dsh web shows a real session, in both languages and both themes', async () => {
  const reports = Object.fromEntries(times(14, i => [`report${i}.sh`, `cat <<E\n${output(`job${i}`, 120)}\nE`]))
  const files = {
    ...reports,
    'app.log': serviceLog(300, { 150: `ERROR bad input ${MARKUP}` }),
    'logs/parts.json': recordsJson(60),
    'check.js': sourceCode(),
  }
  const dsh = await realDsh({
    files,
    patch: [smallWindow(64_000), { id: 'density-guard', config: { prices: 'anthropic' } }],
  })
  await dsh.guard('install', 'dsh')
  const web = await dsh.web()
  await web.call('session.create', { cwd: dsh.cwd, sessionId: 'session-checkout' })
  await web.turn(
    'session-checkout',
    'Hello there. The legacy_id column must never be dropped, because billing reads it.',
    bash('cat logs/parts.json'),
  )
  await web.turn(
    'session-checkout',
    'Run the reports.',
    ...times(14, i => bash(`sh report${i}.sh`)),
    bash('cat check.js'),
  )
  await expect
    .poll(
      async () =>
        JSON.stringify(
          await web.call('commands/execute', { args: { agentId: 'session-checkout', line: '/compact', images: [] } }),
        ),
      { timeout: 30_000 },
    )
    .toContain('success')
  await web.turn('session-checkout', 'Now the log.', bash('cat app.log'), bash('true'))

  for (const [locale, colorScheme, name, next, cards] of [
    [
      'en-US',
      'light',
      'Density',
      'Continue',
      ['Net savings', 'Money saved', 'Capacity', 'Pressure', 'Last request', 'Compactions', 'Premises lost'],
    ],
    ['zh-CN', 'dark', '密度', '继续', ['净节省', '节省的费用', '容量', '压力', '最近的请求', '原生压缩', '丢失的前提']],
  ]) {
    const { page, errors } = await openPage(web.url, { locale, colorScheme })
    await page.addLocatorHandler(page.getByRole('button', { name: next, exact: true }), button => button.click())
    await page.getByRole('button', { name, exact: true }).click()
    await page.locator('.dg-sessions a').click()
    await page.locator('[data-outcome=rewritten]').first().click()
    await poll(() => page.locator('.dg-texts pre').count()).toBe(2)
    await photograph(page, `dsh-${colorScheme}`)
    expect(await page.locator('.dg-card h3').allTextContents()).toEqual(cards)
    expect(await page.locator('.dg-texts pre').allTextContents()).toEqual([
      expect.stringContaining('/items/77 '),
      expect.stringContaining(MARKUP),
    ])
    const counts = await Promise.all(
      ['.dg-panel img', 'line.dg-compacted', '[data-outcome=warning]'].map(selector => page.locator(selector).count()),
    )
    expect([counts, (await page.locator('circle.dg-pruned').count()) > 0]).toEqual([[0, 1, 1], true])
    expect(await flawsOf(page)).toEqual([])
    await page.getByText(/bash · .*(people edit|会被编辑)/).click()
    expect(await page.locator('.dg-why').textContent()).toMatch(/people edit|会被编辑/)
    const red = await page
      .locator('.dg-panel')
      .evaluate(panel => Number(/\d+/.exec(getComputedStyle(panel).backgroundColor)[0]))
    expect([red > 128, errors]).toEqual([colorScheme === 'light', []])
    await page.keyboard.press('Escape')
    await page.locator('.dg-panel').waitFor({ state: 'detached' })
  }
})

test('a row that names density-guard/dsh still gets its panel', async () => {
  const own = { insert: [{ id: 'own', name: 'density-guard/dsh' }] }
  const dsh = await realDsh({ patch: [{ id: 'density-guard', disabled: true }, own] })
  await dsh.run('plugin', '--profile', 'web', 'add', ROOT)
  const { page, errors } = await openPage((await dsh.web()).url, { locale: 'en-US' })
  await page.addLocatorHandler(page.getByRole('button', { name: 'Continue', exact: true }), button => button.click())
  await page.getByRole('button', { name: 'Density', exact: true }).click()
  expect([await page.locator('.dg-mode').textContent(), errors]).toEqual(['balanced', []])
})
