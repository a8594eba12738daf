import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { posix } from 'node:path'
import { describe, expect, test } from 'vitest'
import { cli, ROOT } from '../support/cli.js'
import { PAGES, partsOf } from '../support/docs.js'
import { scratch } from '../support/scratch.js'

/** As GitHub names a heading. */
const anchorOf = (title: string) =>
  title
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-')

function targetsOf(page: string) {
  const links = partsOf(page).links.filter(link => !link.startsWith('https://'))
  return links.map(link => {
    const [path, anchor] = link.split('#')
    return { link, anchor, file: path ? posix.join(posix.dirname(page), path) : page }
  })
}

function linesOf(page: string, ...languages: string[]) {
  const blocks = partsOf(page).blocks.filter(({ language }) => languages.includes(language))
  return blocks.flatMap(({ content }) => content.trim().split('\n')).map(line => line.replace(/\s+# .*/, ''))
}

test.each(PAGES)('each relative link of %s leads to a file, and to a heading in it', page => {
  const leads = ({ file, anchor }) =>
    existsSync(ROOT + file) && (!anchor || partsOf(file).headings.some(({ title }) => anchorOf(title) === anchor))
  expect(targetsOf(page).length).toBeGreaterThan(0)
  expect(targetsOf(page).filter(target => !leads(target))).toEqual([])
})

test('a README links to every page', () => {
  const linked = ['README.md', 'README.zh.md'].flatMap(targetsOf).map(({ file }) => file)
  expect(PAGES.filter(page => !linked.includes(page))).toEqual([])
})

test('the pages name every command, and no command or flag that does not exist', () => {
  const report = readFileSync(`${ROOT}api-report.txt`, 'utf8').split('# Commands\n\n')[1]
  const flags = new Map(report.split(/^(?=\S)/m).map(usage => [usage.split(' ')[0], usage.match(/--[a-z-]+/g) ?? []]))
  const listed = partsOf('docs/command-line.md').spans.map(span => span.split(' ')[0])
  expect([...flags.keys()].filter(name => !listed.includes(name))).toEqual([])

  const uses = PAGES.flatMap(page => [...linesOf(page, 'sh'), ...partsOf(page).spans])
    .flatMap(line => [...line.matchAll(/(?:^|npx |\| )density-guard ([a-z-]+)((?:(?! -- | \| ).)*)/g)])
    .map(([use, name, rest]) => ({ use, name, given: rest.match(/--[a-z-]+/g) ?? [] }))
  expect(uses.length).toBeGreaterThan(50)
  expect(
    uses.filter(({ name, given }) => !flags.has(name) || given.some(flag => !flags.get(name).includes(flag))),
  ).toEqual([])
})

// The others show DSH's own file, and modules that the reader writes.
test.each(['configuration', 'storage', 'strategies'])('the settings that docs/%s.md shows are accepted', name => {
  const examples = partsOf(`docs/${name}.md`).blocks.filter(({ language }) => language === 'yaml')
  expect(examples.length).toBeGreaterThan(0)
  for (const { content } of examples)
    expect(cli(['strategies', '--config', 'own.yml'], { cwd: scratch({ 'own.yml': content }) })).toMatchObject({
      status: 0,
      err: '',
    })
})

describe.each(['README', 'docs/dsh', 'docs/premise-guard', 'docs/configuration'])('the Chinese twin of %s', name => {
  const [english, chinese] = [`${name}.md`, `${name}.zh.md`]
  const expectSame = (read: (page: string) => unknown[]) => {
    expect(read(english)).not.toEqual([])
    expect(read(chinese)).toEqual(read(english))
  }
  const distinct = (values: string[]) => [...new Set(values)].sort()

  test('has the same commands and settings', () => {
    // The text of an anchor is translated, and a Chinese reader may be asked for Chinese output.
    const neutral = (line: string) => line.replace(/(anchor .*)".*"/, '$1TEXT').replace(' --locale zh', '')
    expectSame(page => linesOf(page, 'sh', 'yaml', 'js').map(neutral))
  })

  test('names the same keys, flags and files', () => expectSame(page => distinct(partsOf(page).spans)))

  test('has the same sections and percentages', () => {
    expectSame(page => [
      ...partsOf(page).headings.map(({ tag }) => tag),
      ...(partsOf(page).prose.match(/[\d.]+%/g) ?? []),
    ])
  })

  test('links to the same pages, and each to the other', () => {
    expectSame(page => distinct(targetsOf(page).map(({ file }) => file.replace('.zh.', '.'))))
    expect([targetsOf(english)[0].file, targetsOf(chinese)[0].file]).toEqual([chinese, english])
  })
})

test.each([
  ['README.md', 'en_GB.UTF-8', 'Next, run'],
  ['README.zh.md', 'zh_CN.UTF-8', '接下来'],
])('the demo prints the rewrite that %s shows, and ends with its command', (page, LC_ALL, heading) => {
  const printed = execFileSync(process.execPath, [`${ROOT}examples/demo.mjs`], {
    env: { ...process.env, LC_ALL },
    encoding: 'utf8',
  })
  for (const line of linesOf(page, 'text')) expect(printed).toContain(line.replace(/…\]$/, ''))
  const ending = printed.split('━━').at(-1)
  expect(ending).toContain(heading)
  expect(ending).toContain(partsOf(page).spans.find(span => span.startsWith('npx ')))
})
