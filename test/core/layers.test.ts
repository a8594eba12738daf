import { spawnSync } from 'node:child_process'
import { cpSync, readdirSync } from 'node:fs'
import { join, posix } from 'node:path'
import { expect, test } from 'vitest'
import { LAYERS } from '../../scripts/layers.mjs'
import { ROOT } from '../support/cli.js'
import { scratch } from '../support/scratch.js'

const isFile = layer => layer.endsWith('.ts')
const sources = readdirSync(`${ROOT}src`, { recursive: true }).filter(path => /\.tsx?$/.test(path))
const foldersOf = layer => [...new Set(sources.filter(path => path.startsWith(`${layer}/`)).map(posix.dirname))]

/** Lints files under the project's own rules, and returns the places at which `rule` objects. */
function objections(files, rule) {
  const folder = scratch({ '.gitignore': 'dist', 'package.json': '{}', ...files })
  for (const name of ['biome.json', 'biome.layers.json']) cpSync(ROOT + name, join(folder, name))
  const args = ['lint', '--reporter=github', '--max-diagnostics=none', 'src']
  const { stdout } = spawnSync(`${ROOT}node_modules/.bin/biome`, args, { cwd: folder, maxBuffer: 1 << 26 })
  const found = String(stdout).matchAll(
    new RegExp(`title=lint/\\w+/${rule},file=(?:.*?/)?(src/[^,]+),line=(\\d+)`, 'g'),
  )
  return Array.from(found, ([, file, line]) => `${file}:${line}`).sort()
}

test('every source file is in a layer', () => {
  const layers = Object.keys(LAYERS)
  expect(sources.filter(path => !layers.some(layer => path === layer || path.startsWith(`${layer}/`)))).toEqual([])
})

test('from every folder, the linter refuses an import of each layer that the table forbids, and of no other', () => {
  const [files, forbidden] = [{}, []]
  for (const [layer, allowed] of Object.entries(LAYERS)) {
    for (const path of isFile(layer) ? [layer] : foldersOf(layer).map(folder => `${folder}/planted.ts`)) {
      const lines = Object.keys(LAYERS)
        .filter(other => other !== layer)
        .map((other, nth) => {
          const target = isFile(other) ? other.replace('.ts', '.js') : `${other}/some.js`
          if (!allowed.includes(other)) forbidden.push(`src/${path}:${nth + 1}`)
          return `import type { T${nth} } from '${posix.relative(posix.dirname(path), target).replace(/^(?!\.)/, './')}'`
        })
      files[`src/${path}`] = lines.join('\n')
    }
  }
  expect(forbidden.length).toBeGreaterThan(500)
  expect(objections(files, 'noRestrictedImports')).toEqual(forbidden.sort())
})

test('the table itself has no circle, and gives hosts and strategies one door each', () => {
  const order = Object.keys(LAYERS)
  const upwards = order.flatMap((layer, nth) => LAYERS[layer].filter(other => !order.slice(0, nth).includes(other)))
  expect(upwards).toEqual([])
  expect([LAYERS.strategies, LAYERS.hosts.filter(layer => layer.startsWith('core/'))]).toEqual([
    ['core/kit.ts'],
    ['core/base', 'core/contract'],
  ])
})

test("the linter refuses files in the core, inversify outside the root, and the engine's insides in a host", () => {
  const files = {
    'src/core/state/planted.ts': "import { readFileSync } from 'node:fs'",
    'src/strategies/planted.ts': "import { createHash } from 'node:crypto'",
    'src/sinks/planted.ts': "import { Container } from 'inversify'",
    'src/hosts/dsh/planted.ts': "import { compose } from '../../compose.js'",
    'src/hosts/mcp/planted.ts': "export const late = () => import('../../core/state/pipeline.js')",
  }
  const allowed = {
    'src/compose.ts': "import { Container } from 'inversify'",
    'src/hosts/proxy/planted.ts': "import { startEngine } from '../../compose.js'",
  }
  expect(objections({ ...files, ...allowed }, 'noRestrictedImports')).toEqual(
    Object.keys(files)
      .map(path => `${path}:1`)
      .sort(),
  )
})

test('the linter refuses a circle, also one of types alone', () => {
  const files = {
    'src/lab/a.ts': "import type { B } from './b.js'\nexport type A = B[]",
    'src/lab/b.ts': "import type { A } from './a.js'\nexport type B = { a: A }",
  }
  expect(objections(files, 'noImportCycles')).toEqual(['src/lab/a.ts:1', 'src/lab/b.ts:1'])
})
