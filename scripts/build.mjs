// Builds the library with tsc, and the command as a bundle, which starts several times faster than loose modules.
import { execFileSync, spawnSync } from 'node:child_process'
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import standaloneCode from 'ajv/dist/standalone/index.js'
import { build } from 'esbuild'

rmSync('dist', { recursive: true, force: true })
const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' })
if (status !== 0) process.exit(1)

const { EVENT_SCHEMA } = await import('../dist/lib/core/state/event-schema.js')
// Each object's schema becomes a function: one that several events share is written once, and one that is not called is not compiled.
const [names, definitions] = [new Map(), {}]
function withRefs(schema) {
  if (typeof schema !== 'object' || schema === null) return schema
  if (Array.isArray(schema)) return schema.map(withRefs)
  const inner = Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, withRefs(value)]))
  if (schema.type !== 'object' || schema === EVENT_SCHEMA) return inner
  const text = JSON.stringify(inner)
  if (!names.has(text)) names.set(text, `part${names.size}`)
  definitions[names.get(text)] = inner
  return { $ref: `#/definitions/${names.get(text)}` }
}
const ajv = new Ajv({ discriminator: true, inlineRefs: false, code: { source: true, esm: true } })
ajv.addSchema({ ...withRefs(EVENT_SCHEMA), definitions }, 'event')
// The copy in src is for the bundles and the tests, and git ignores it.
for (const folder of ['src', 'dist/lib'])
  writeFileSync(`${folder}/core/state/event-validator.js`, standaloneCode(ajv, { isEvent: 'event' }))

const command = {
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // These pick the ES module builds of the libraries, from which unused code can be dropped.
  conditions: ['es2015', 'module'],
  mainFields: ['module', 'main'],
  alias: { rxjs: './node_modules/rxjs/dist/esm/index.js' },
  external: [
    'gpt-tokenizer',
    'opencc-js',
    'iconv-lite',
    'toml-eslint-parser',
    'pg',
    'workerpool',
    'prom-client',
    '@modelcontextprotocol/sdk',
  ],
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  minify: true,
  metafile: true,
  logLevel: 'warning',
}
const { metafile } = await build({
  ...command,
  entryPoints: { 'command-list': 'src/cli/command-list.ts', worker: 'src/worker.ts' },
  outdir: 'dist/bin',
  outExtension: { '.js': '.mjs' },
})

// The command starts as CommonJS, which spares `compress` the start of Node's loader for ES modules.
const commonJs = { ...command, format: 'cjs', splitting: false, define: { 'import.meta.url': 'bundleUrl' } }
writeFileSync('dist/bin/package.json', '{ "type": "commonjs" }\n')
await build({
  ...commonJs,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/bin/density-guard.js',
  banner: { js: "const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
  plugins: [
    {
      name: 'commands',
      setup: ({ onResolve }) =>
        onResolve({ filter: /command-list/ }, () => ({ path: './command-list.mjs', external: true })),
    },
  ],
})

// src/cli/cached-bundle.ts calls such a bundle.
const cached = {
  ...commonJs,
  // The first use of the global `performance` loads a dozen of Node's modules, and only its clock is needed.
  banner: {
    js: '(function (module, require, bundleUrl, importUrl) { const performance = { now: () => process.uptime() * 1000 };',
  },
  footer: { js: '})' },
  supported: { 'dynamic-import': false, 'template-literal': false },
}
const { LIBRARIES_APART } = await import('../dist/lib/cli/cached-bundle.js')
for (const name of LIBRARIES_APART)
  await build({
    ...cached,
    stdin: { contents: `module.exports = require('${name}')`, resolveDir: '.' },
    outfile: `dist/bin/${name}.cjs`,
  })

async function buildCached(name, args, input) {
  const outfile = `dist/bin/${name}.cjs`
  await build({
    ...cached,
    entryPoints: [`src/cli/${name}-only.ts`],
    outfile,
    external: [...command.external, ...LIBRARIES_APART],
    plugins: [
      {
        name: 'import-url',
        setup: ({ onLoad }) =>
          onLoad({ filter: /import-url\.ts$/ }, () => ({
            contents: 'const given = importUrl; export { given as importUrl }',
          })),
      },
    ],
  })
  // ASCII is read several times faster. With templates turned into strings, esbuild leaves other characters only in patterns.
  const escaped = character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  writeFileSync(outfile, readFileSync(outfile, 'utf8').replace(/[^\0-\x7f]/g, escaped))
  // Only the functions that have run are in the bytecode, so it is saved after a run that reads a policy file.
  const saveBytecode = `
    import { existsSync, writeFileSync } from 'node:fs'
    import { pathToFileURL } from 'node:url'
    import { runBundle, scripts } from './dist/lib/cli/cached-bundle.js'
    process.argv.splice(1, Infinity, '${name}', ...${JSON.stringify(args)})
    await runBundle(pathToFileURL('${outfile}')).finished
    for (const [file, script] of scripts)
      if (!existsSync(new URL(file))) writeFileSync(new URL(file), script.createCachedData())`
  const home = mkdtempSync(join(tmpdir(), 'density-build-'))
  execFileSync(process.execPath, ['--input-type=module', '-e', saveBytecode], {
    env: { DENSITY_HOME: home },
    stdio: 'pipe',
    input,
  })
  rmSync(home, { recursive: true })
}
await buildCached('compress', ['--config', 'strategies.yml', 'examples/samples/orders.json'])
const hookRequests = readdirSync('examples/samples').map(name => {
  const result = { tool_use_id: '1', text: readFileSync(`examples/samples/${name}`, 'utf8'), isError: false }
  return JSON.stringify({
    v: 1,
    version: '',
    op: 'result',
    workspace: '.',
    session: name,
    canRecall: true,
    failures: [],
    result,
  })
})
await buildCached('claude-code-hook', [], hookRequests.join('\n'))
chmodSync('dist/bin/density-guard.js', 0o755)

// `install claude-code` copies this one file. Claude Code reads names from its text, so it is not minified.
await build({
  entryPoints: ['src/hosts/claude-code/mod/register.ts'],
  outfile: 'dist/claude-code/register.js',
  bundle: true,
  format: 'esm',
  logLevel: 'warning',
})

const panel = {
  bundle: true,
  minify: true,
  jsx: 'automatic',
  loader: { '.css': 'text' },
  metafile: true,
  logLevel: 'warning',
}
// The id must be the name of the row, or DSH's whole page fails. A row of the user's own may name the subpath.
const clientId = "document.currentScript?.src.includes('/density-guard/dsh/') ? 'density-guard/dsh' : 'density-guard'"
// DSH's page loads a classic script, and lends it React through `require`.
await build({
  ...panel,
  entryPoints: ['src/panel/ui/dsh-client.tsx'],
  outfile: 'dist/panel/dsh-client.js',
  format: 'cjs',
  external: ['react', 'react/jsx-runtime'],
  banner: {
    js: `window.__ModuleLoader__.load({ id: ${clientId}, factory(require) { const module = { exports: {} };`,
  },
  footer: { js: 'return module.exports } })' },
})
const dashboard = await build({
  ...panel,
  entryPoints: ['src/panel/ui/dashboard.tsx'],
  outfile: 'dist/panel/dashboard.js',
  alias: { react: 'preact/compat' },
})

const bundled = new Set(
  Object.keys({ ...metafile.inputs, ...dashboard.metafile.inputs }).flatMap(
    path => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  ),
)
const licences = [...bundled].sort().map(folder => {
  const file = readdirSync(folder).find(name => /^licen[cs]e/i.test(name))
  const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'))
  return `${name} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : ''}`
})
writeFileSync('dist/bin/THIRD-PARTY-LICENSES.txt', licences.join('\n\n'))
