import { expect, test } from 'vitest'
import { flawsOf, openPage, photograph, poll } from '../support/browser.js'
import { ROOT } from '../support/cli.js'
import { plainTexts, stubsIn, toolNames } from '../support/dsh-model.js'
import { bash, LATER, realDsh } from '../support/dsh-process.js'
import { ROUTES } from '../support/panel.js'
import { output } from '../support/sessions.js'
import { recordsJson, serviceLog, times } from '../support/texts.js'

const RULE = 'The legacy_id column must never be dropped, because billing reads it.'
const FILES = {
  'app.log': serviceLog(),
  'logs/parts.json': recordsJson(),
  ...Object.fromEntries(times(8, i => [`report${i}.sh`, `cat <<E\n${output(`job${i}`)}\nE`])),
}

test.each(LATER)(
  'on the web of DSH %s a pruned session resumes, and has its commands, guard and panel',
  async version => {
    const dsh = await realDsh({ version, files: FILES, patch: [{ id: 'density-guard', config: { prices: 'none' } }] })
    await dsh.run('plugin', '--profile', 'web', 'add', ROOT)
    let web = await dsh.web()
    const ask = (method, request) => web.call(method, { args: { request } })
    const { workspaceId } = (await ask('workspace/create', { path: dsh.cwd })).workspace
    const { sessionId } = await ask('session/create', { workspaceId })
    const command = async line =>
      (await web.call('commands/execute', { args: { agentId: sessionId, line, submittedAttachments: [] } })).result
    const isIdle = async () =>
      !(await web.call('session/list', { args: { _request: {} } })).items.some(({ running }) => running)

    const before = await web.turn(
      sessionId,
      `Reports first. ${RULE}`,
      bash('cat app.log'),
      ...times(8, i => bash(`sh report${i}.sh`)),
    )
    expect(stubsIn(before).length).toBeGreaterThan(0)
    await poll(isIdle).toBe(true)
    await web.stop()
    web = await dsh.web()
    const resumed = await web.turn(sessionId, 'Go on.')
    expect([stubsIn(resumed), toolNames(resumed)]).toEqual([expect.arrayContaining(stubsIn(before)), toolNames(before)])

    expect(await command('/anchor add door is red')).toMatchObject({ text: 'Added: door is red' })
    expect((await command('/density')).text).toMatch(
      /^balanced: about \d+ tokens saved.* 0 failures\non: entry rewrites, recall, history edits, guard$/,
    )
    await poll(isIdle).toBe(true)
    expect(await command('/compact')).toMatchObject({ kind: 'success' })
    expect(plainTexts(await web.turn(sessionId, 'Next.'))).toContainEqual(expect.stringMatching(/^⚠️.*legacy_id/s))
    for (const route of ROUTES) {
      const statuses = [{}, web.headers].map(async headers => (await fetch(web.url + route, { headers })).status)
      expect([route, ...(await Promise.all(statuses))]).toEqual([route, 401, 200])
    }

    // The panel must follow the session that is open, and not the latest.
    const other = (await ask('session/create', { workspaceId })).sessionId
    await web.turn(other, 'Parts now.', bash('cat logs/parts.json'))
    const { page, errors } = await openPage(web.login, { locale: 'en-US' })
    await page.addLocatorHandler(page.getByRole('button', { name: 'Continue', exact: true }), button => button.click())
    await page
      .getByRole('treeitem')
      .getByText(/^Reports first/)
      .click()
    await page.getByRole('button', { name: 'Density', exact: true }).click()
    await poll(() => page.locator('.dg-id').textContent()).toBe(sessionId)
    await page.locator('[data-outcome=rewritten]').last().click()
    await page.locator('[data-side=rewrite] pre').waitFor()
    await photograph(page, `dsh-${version}`)
    expect([await page.locator('.dg-texts pre').first().textContent(), errors]).toEqual([
      expect.stringContaining('/items/77 '),
      [],
    ])
    expect(await flawsOf(page)).toEqual([])
    await page.reload()
    expect(await page.locator('[data-side=original] pre').textContent()).toContain('/items/77 ')
    await page
      .getByRole('treeitem')
      .getByText(/^Parts now/)
      .click()
    await poll(() => page.locator('.dg-id').textContent()).toBe(other)
  },
)
