import { createRequire } from 'node:module'

// An `import` of a built-in module loads all that it could offer; `require` loads what is used.
const load = createRequire(import.meta.url)
const fs: typeof import('node:fs') = load('node:fs')
const { Script }: typeof import('node:vm') = load('node:vm')

/**
 * Runs a CommonJS bundle with the bytecode that the build saved beside it. Another version of Node refuses that
 * bytecode, and compiles the source as usual. Resolves with the function that makes such bytecode.
 * `otherwise` runs if the bundle says that it has not finished.
 */
export async function runBundle(url: URL, otherwise?: () => Promise<unknown>): Promise<() => Buffer> {
  const cache = new URL(`${url}.cache`)
  const source = `(function (module, require, bundleUrl, importUrl) {${fs.readFileSync(url, 'utf8')}\n})`
  const script = new Script(source, {
    filename: url.href,
    ...(fs.existsSync(cache) && { cachedData: fs.readFileSync(cache) }),
  })
  const module = { exports: { finished: undefined } }
  script.runInThisContext()(module, createRequire(url), url.href, (other: string) => import(other))
  if (!(await module.exports.finished)) await otherwise?.()
  return () => script.createCachedData()
}
