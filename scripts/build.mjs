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
const ajv = new Ajv({ discriminator: true, code: { source: true, esm: true } }).addSchema(EVENT_SCHEMA, 'event')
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
  entryPoints: { 'density-guard': 'src/cli/main.ts', worker: 'src/worker.ts' },
  outdir: 'dist/bin',
})

/** See src/cli/cached-bundle.ts, which supplies `bundleUrl` and `importUrl`. */
async function buildCached(name, args, input) {
  const outfile = `dist/bin/${name}.cjs`
  await build({
    ...command,
    entryPoints: [`src/cli/${name}-only.ts`],
    outfile,
    format: 'cjs',
    splitting: false,
    banner: {},
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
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
  // Only the functions that have run are in the bytecode, so it is saved after a run that reads a policy file.
  const saveBytecode = `
    import { writeFileSync } from 'node:fs'
    import { pathToFileURL } from 'node:url'
    import { runBundle } from './dist/lib/cli/cached-bundle.js'
    process.argv.splice(1, Infinity, '${name}', ...${JSON.stringify(args)})
    writeFileSync('${outfile}.cache', (await runBundle(pathToFileURL('${outfile}')))())`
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
