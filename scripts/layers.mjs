// The layers of src, and the linter's rules that hold them. docs/architecture.md says what each is for.
import { readdirSync } from 'node:fs'
import { join, posix } from 'node:path'

const SRC = join(import.meta.dirname, '../src')
const SHARED = ['core/base', 'core/content', 'core/contract']
const CORE = [
  ...SHARED,
  ...['policy', 'state', 'gate', 'entry', 'conversation', 'premises', 'recall', 'request', 'session'].map(
    name => `core/${name}`,
  ),
]
const EDGES = ['stores', 'config', 'sinks', 'models', 'workers']
const ROOT = ['storage.ts', 'compose.ts', 'engines.ts']
const ASSEMBLED = [...CORE, 'strategies', 'files', ...EDGES, 'formats', ...ROOT]
const TOOLS = ['lab', 'upkeep', 'testing', 'kit']

const inOrder = (layers, base = []) => layers.map((layer, nth) => [layer, [...base, ...layers.slice(0, nth)]])

/** Each folder or file of src, with all that it may import. */
export const LAYERS = Object.fromEntries([
  ...inOrder(CORE),
  ['core/kit.ts', CORE.slice(0, -1)],
  ['strategies', ['core/kit.ts']],
  ['files', ['core/base']],
  ...EDGES.map(layer => [layer, [...CORE, 'files']]),
  ['formats', [...SHARED, 'files']],
  ...inOrder(ROOT, [...CORE, 'strategies', 'files', ...EDGES]),
  ['worker.ts', [...CORE, 'strategies', 'config', 'workers']],
  ['panel', [...SHARED, 'core/state', 'core/premises', 'files']],
  ['hosts', ['core/base', 'core/contract', 'files', 'config', 'formats', 'compose.ts', 'engines.ts', 'panel']],
  ...TOOLS.map(layer => [layer, [...ASSEMBLED, 'panel', 'hosts']]),
  ['cli', [...ASSEMBLED, 'panel', 'hosts', ...TOOLS]],
  ['index.ts', [...ASSEMBLED, 'hosts']],
])

const isFile = layer => layer.endsWith('.ts')

function otherBans(layer) {
  const isPure = layer.startsWith('core/') || layer === 'strategies'
  const io = ['fs', 'fs/promises', 'child_process', 'http', 'https', 'net'].flatMap(name => [name, `node:${name}`])
  return [
    layer !== 'compose.ts' && { group: ['inversify'], message: 'Only the composition root knows inversify.' },
    isPure && { group: layer === 'strategies' ? ['node:*', ...io] : io, message: `src/${layer} does no I/O.` },
    ['hosts', 'engines.ts'].includes(layer) && {
      group: ['**/compose.js'],
      importNamePattern: '(compose|Assembly)',
      message: "A host gets an Engine from startEngine, and none of the engine's insides.",
    },
  ].filter(Boolean)
}

/** The linter sees an import as it is spelt, so each depth within a layer has an allow-list of its own. */
function overrideFor(layer, depth, isDeepest) {
  const from = isFile(layer) ? posix.dirname(layer) : layer + '/x'.repeat(depth)
  const spelt = target => {
    const way = posix.relative(from, target).replace(/^(?!\.)/, './')
    return isFile(target) ? way.replace(/\.ts$/, '.js') : `${way}/**`
  }
  const leaving = isFile(layer) ? ['./**', '../**'] : [`${'../'.repeat(depth + 1)}**`]
  const allowList = {
    group: [...leaving, ...LAYERS[layer].map(target => `!${spelt(target)}`)],
    message: `src/${layer} may not import that layer: see docs/architecture.md.`,
  }
  const rule = { level: 'error', options: { patterns: [allowList, ...otherBans(layer)] } }
  return {
    includes: [isFile(layer) ? `src/${layer}` : `src/${layer}/${'*/'.repeat(depth)}${isDeepest ? '**' : '*'}`],
    linter: { rules: { style: { noRestrictedImports: rule } } },
  }
}

/** The text of biome.layers.json, a rule to a line. */
export function layerRules() {
  const overrides = Object.keys(LAYERS).flatMap(layer => {
    const paths = isFile(layer) ? [''] : readdirSync(join(SRC, layer), { recursive: true })
    const depths = Math.max(...paths.map(path => path.split(/[/\\]/).length))
    return Array.from({ length: depths }, (_, depth) => overrideFor(layer, depth, depth === depths - 1))
  })
  return `{"overrides":[\n${overrides.map(override => JSON.stringify(override)).join(',\n')}\n]}\n`
}
