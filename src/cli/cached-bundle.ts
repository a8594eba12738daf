import { createRequire } from 'node:module'

// An `import` of a built-in module loads all that it could offer; `require` loads what is used.
const load = createRequire(import.meta.url)
const fs: typeof import('node:fs') = load('node:fs')
const { Script }: typeof import('node:vm') = load('node:vm')

/** Only a policy file needs these, so each is a bundle of its own. */
export const LIBRARIES_APART: readonly string[] = ['yaml', 'ajv']

/** The bundles that have run, by the file for their bytecode. */
export const scripts: Map<string, import('node:vm').Script> = new Map()

const exported = new Map<string, unknown>()

/**
 * Runs a CommonJS bundle with the bytecode that the build saved beside it, and returns its exports. Another version of
 * Node refuses that bytecode, and compiles the source as usual.
 */
export function runBundle(url: URL): unknown {
  if (exported.has(url.href)) return exported.get(url.href)
  const cache = new URL(`${url}.cache`)
  const script = new Script(fs.readFileSync(url).toString(), {
    filename: url.href,
    ...(fs.existsSync(cache) && { cachedData: fs.readFileSync(cache) }),
  })
  scripts.set(cache.href, script)
  const require = (name: string): unknown => {
    if (LIBRARIES_APART.includes(name)) return runBundle(new URL(`${name}.cjs`, url))
    // Commander asks for this at its start, and never uses it here.
    return name === 'node:child_process' && !exported.has(url.href) ? whenUsed(name) : load(name)
  }
  const module = { exports: {} }
  script.runInThisContext()(module, require, url.href, (other: string) => import(other))
  exported.set(url.href, module.exports)
  return module.exports
}

const whenUsed = (name: string): object => new Proxy({}, { get: (_, key) => load(name)[key] })
