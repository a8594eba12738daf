import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../support/cli.js'
import { sectionOf } from '../support/docs.js'
import { scratch } from '../support/scratch.js'
import { answer, code, read, user } from '../support/sessions.js'
import { freshClone, gitSnapshot } from '../support/snapshot.js'
import { recordsJson } from '../support/texts.js'
import { witness } from '../support/witness.js'

const MINUTES = 60_000
// npm hands its own settings down to scripts, and they would point a nested npm back at this project.
const env = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache|userconfig))/i.test(name)),
  )
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, env: env(), encoding: 'utf8', stdio: 'pipe' })

function compile(project, file) {
  const flags = [
    '--strict',
    '--target',
    'es2023',
    '--module',
    'nodenext',
    '--typeRoots',
    `${ROOT}node_modules/@types`,
    '--types',
    'node',
  ]
  run(project, process.execPath, `${ROOT}node_modules/typescript/bin/tsc`, ...flags, file)
}

function expectWorkingInstall(spec) {
  const project = scratch({
    'package.json': '{"type":"module"}',
    'parts.out': recordsJson(),
    'large.out': recordsJson(2000),
    'use.ts': `
      import { createGuard, type Compressed, defineSink, defineStrategy } from 'density-guard'
      const options = {
        side: { enum: ['left', 'right'], default: 'left', description: '' },
        words: { type: 'array', items: { type: 'string' }, default: [], description: '' },
        limit: { default: 3, description: '' },
      } as const
      type Options = { side: 'left' | 'right'; words: readonly string[]; limit: number }
      defineSink({ name: 'typed', options, write: (_, __, context) => void (context.options satisfies Options) })
      defineStrategy({
        name: 'typed', phase: 'entry', priority: 1, options,
        propose(_, context) {
          context.options satisfies Options
          // @ts-expect-error
          context.options.limit satisfies 3
          return undefined
        },
      })
      const guard = await createGuard()
      const compressed: Compressed = await guard.session().compress({ text: ${JSON.stringify(recordsJson())} })
      console.log(compressed.text)`,
  })
  run(project, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', spec)
  const command = (...args) => run(project, join(project, 'node_modules/.bin/density-guard'), ...args)
  command('init')
  expect(command('compress', 'parts.out')).toContain('table of 30 rows')
  expect(command('measure', 'parts.out')).toContain('json-csv')
  const { module, program } = witness()
  expect(command('compress', 'large.out', '--set', `strategies.witness.module=${module}`)).toContain(
    'table of 2000 rows',
  )
  expect(program()).toBe('worker.mjs')
  compile(project, 'use.ts')
  expect(run(project, process.execPath, 'use.js')).toContain('table of 30 rows')
}

/** The source of a built-in, compiled against the public exports alone, does what the built-in does. */
function expectBuiltInFromOutside(tarball) {
  const source = readFileSync(`${ROOT}src/strategies/repeat-lines.ts`, 'utf8')
    .replace(/(import type \{.*), Strategy \}/, "import type { Strategy } from 'density-guard'\n$1 }")
    .replaceAll('../core/kit.js', 'density-guard/kit')
    .replace("name: 'repeat-lines'", "name: 'outside'")
  const file = code('cart')
  const project = scratch({
    'package.json': '{"type":"module"}',
    'outside.ts': source,
    'own.yml': 'strategies: { repeat-lines: { enabled: no }, outside: { module: ./outside.js } }',
    'past.json': JSON.stringify([
      user('Go.'),
      ...read('cart.js', file),
      ...read('cart.js', `${file}\nend()`),
      answer('Done.'),
    ]),
  })
  run(project, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', tarball)
  compile(project, 'outside.ts')
  const requestsUnder = (...flags) => {
    run(project, 'node_modules/.bin/density-guard', 'replay', 'past.json', '--requests', 'out.jsonl', ...flags)
    return readFileSync(join(project, 'out.jsonl'), 'utf8')
  }
  expect(requestsUnder('--config', 'own.yml')).toContain('[= ')
  expect(requestsUnder('--config', 'own.yml')).toBe(requestsUnder())
  expect(readFileSync(join(project, 'node_modules/density-guard/docs/reference.md'), 'utf8')).toContain(
    '### HistoryEntry',
  )
}

/** Runs each shell block, saves each file, and looks for each shown output in what was last printed. */
function followTutorial(tarball) {
  const folder = scratch()
  const blocks = [...sectionOf('docs/extending.md', 'Tutorial').matchAll(/(?:as `(\S+)`:\n\n)?```(\w+)\n(.*?)```/gs)]
  const printed = []
  for (const [, file, language, text] of blocks) {
    if (language === 'js') writeFileSync(join(folder, file), text)
    else if (language === 'sh') printed.push(run(folder, 'env', `TARBALL=${tarball}`, 'bash', '-ec', text))
    else expect(printed.at(-1)).toContain(text)
    // What `new-strategy` wrote works before it is replaced.
    if (text.includes('new-strategy'))
      expect(run(folder, process.execPath, '--test', 'strategies/go-test.test.mjs')).toMatch(/pass 3/)
  }
  expect(printed.join('')).toMatch(/go-test +250 +\d+ +wins.*pass 2.*go-test.mjs" +strategies.yml:\d/s)
}

test('a fresh clone starts with one command, what it packs runs elsewhere, and the tutorial works on it', {
  timeout: 10 * MINUTES,
}, () => {
  const clone = freshClone()
  const [first] = /npx density-guard [^`]+/.exec(readFileSync(`${ROOT}README.md`, 'utf8'))
  const claude = scratch()
  run(clone, 'env', `CLAUDE_CONFIG_DIR=${claude}`, 'bash', '-ec', first)
  expect(readdirSync(join(claude, 'skills'))).toEqual(['density-guard'])
  expect(run(clone, 'npm', 'start')).toMatch(/table of 10 rows.*\[统计\].*density_recall #density-/s)
  const tarball = run(clone, 'npm', 'pack', '--silent').trim().split('\n').at(-1)
  expectWorkingInstall(join(clone, tarball))
  expectBuiltInFromOutside(join(clone, tarball))
  followTutorial(join(clone, tarball))
})

test('the package runs when installed from a git URL', { timeout: 10 * MINUTES }, () => {
  expectWorkingInstall(gitSnapshot().url)
})
