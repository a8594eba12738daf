import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { openPage, photograph } from '../support/browser.js'
import { cli } from '../support/cli.js'
import { sessions } from '../support/past.js'
import { scratch } from '../support/scratch.js'

/** Runs in the page: its width, its smallest text in pixels, and its weakest contrast. */
function legibility() {
  const luminance = colour =>
    colour
      .match(/[\d.]+/g)
      .slice(0, 3)
      .map(part => (part / 255 <= 0.04045 ? part / 255 / 12.92 : ((part / 255 + 0.055) / 1.055) ** 2.4))
      .reduce((sum, part, nth) => sum + part * [0.2126, 0.7152, 0.0722][nth], 0.05)
  const ground = luminance(getComputedStyle(document.body).backgroundColor)
  const texts = [...document.querySelectorAll('p, li, td, b, text')].filter(
    one => one.getBoundingClientRect().height > 0,
  )
  const inks = texts.map(one => luminance(getComputedStyle(one)[one.tagName === 'text' ? 'fill' : 'color']))
  return {
    width: document.documentElement.scrollWidth,
    smallest: Math.min(...texts.map(one => one.getBoundingClientRect().height)),
    contrast: Math.min(...inks.map(ink => Math.max(ink / ground, ground / ink))),
  }
}

test.each([
  ['replay', ['past'], 'en'],
  ['compare', ['density', 'recommended', 'past'], 'zh'],
  ['tune', ['past', '--trials', '4'], 'en'],
])('the page of %s can be read at 380 px, in both themes', async (command, args, locale) => {
  const cwd = scratch(sessions(n => (n % 2 === 0 ? 0 : 7)))
  cli([command, ...args, '--prices', 'none', '--locale', locale, '--html', 'page.html'], { cwd })
  const { page } = await openPage(pathToFileURL(join(cwd, 'page.html')).href)
  await photograph(page, `${command}-wide`)
  await page.setViewportSize({ width: 380, height: 1400 })
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme })
    const { width, smallest, contrast } = await page.evaluate(legibility)
    expect([width <= 380, smallest >= 12, contrast >= 4.5]).toEqual([true, true, true])
  }
  await photograph(page, `${command}-narrow`)
})
