import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import axe from 'axe-core'
import { chromium } from 'playwright-core'
import { expect, onTestFinished } from 'vitest'
import { PATIENCE } from './dsh-process.js'

export async function openPage(url, options) {
  const onPath = process.env.PATH.split(delimiter).flatMap(folder =>
    ['chromium', 'google-chrome'].map(name => join(folder, name)),
  )
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync)
  if (!executablePath) throw new Error('Install Chromium, or name a browser in CHROMIUM.')
  const browser = await chromium.launch({ executablePath })
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1180, height: 1040 }, ...options })
  const errors = []
  page.on('pageerror', error => errors.push(error.message))
  page.setDefaultTimeout(PATIENCE)
  await page.goto(url)
  return { page, errors }
}

/** Set SCREENSHOTS to a folder to see what the tests saw. */
export const photograph = (page, name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) })

export const poll = read => expect.poll(read, { timeout: PATIENCE, interval: 100 })

/** What axe finds in the panel, contrast included, and all in it that is wider than the window. */
export async function flawsOf(page) {
  await page.evaluate(axe.source)
  return page.evaluate(async () => {
    const { violations } = await window.axe.run('.dg-panel')
    const wide = [...document.querySelectorAll('.dg-panel, .dg-panel :not(svg *)')].filter(
      element => element.getBoundingClientRect().right > innerWidth + 1,
    )
    return [
      ...violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      ),
      ...wide.map(element => `too wide: ${element.outerHTML.slice(0, 80)}`),
    ]
  })
}
