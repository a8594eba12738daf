import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser'
import { expect, test } from 'vitest'
import { withEntry, withoutEntry } from '../../src/hosts/gptme/toml-list.js'
import { cli } from '../support/cli.js'
import { scratch } from '../support/scratch.js'

const ENTRY = '~/a "b"\\中/density_guard'
const CONFIG = '.config/gptme/config.toml'
const parsed = text => getStaticTOMLValue(parseTOML(text.replace('\ufeff', '')))

function user(files = {}) {
  const home = scratch(files)
  const run = (...args) => cli(args, { cwd: home, env: { HOME: home, DENSITY_HOME: '' } })
  return { home, run, read: name => readFileSync(join(home, name), 'utf8') }
}

test.each([
  '',
  '# Mine\n[env]\nMODEL = "x" # cheap',
  '\ufeff[env]\r\nA = "1"\r\n',
  '[plugins]',
  '[plugins] # folders\nenabled = []\n\n[env]\n',
  '[plugins]\npaths = []\n',
  "[plugins]\npaths = [\n  'one', # first ]\n  'two', # second\n]\n",
  '[ "plugins" ]\n"paths" = ["one"]\n',
  'plugins.paths = ["one"]\n[env]\n',
  'plugins.enabled = []\n[env]\n',
  'plugins = { paths = ["one"] }\n',
  'prompt = """\n[plugins]\npaths = ["quoted"]\n"""\n[plugin.other]\npaths = ["not ours"]\n',
])('adding to %j changes nothing else, can be done twice, and is undone to the byte', text => {
  const [before, added] = [parsed(text), withEntry(text, 'paths', ENTRY)]
  const paths = [...(before.plugins?.paths ?? []), ENTRY]
  expect(parsed(added)).toEqual({ ...before, plugins: { ...before.plugins, paths } })
  expect(withEntry(added, 'paths', ENTRY)).toBe(added)
  expect(withoutEntry(added, 'paths', ENTRY)).toBe(text)
})

test('uninstalling keeps what the user has added since, beside our entry or below it', () => {
  const added = withEntry('[env]\n', 'paths', ENTRY)
  const beside = added.replace('guard"]', 'guard", "mine"]')
  expect(parsed(withoutEntry(beside, 'paths', ENTRY)).plugins).toEqual({ paths: ['mine'] })
  expect(parsed(withoutEntry(`${added}enabled = ["mine"]\n`, 'paths', ENTRY))).toEqual({
    env: {},
    plugins: { enabled: ['mine'] },
  })
})

test('install joins a list of enabled plugins, but never starts one, which would switch the others off', () => {
  const open = user()
  expect(open.run('install', 'gptme').status).toBe(0)
  expect(parsed(open.read(CONFIG))).toEqual({ plugins: { paths: ['~/.density/gptme/density_guard'] } })
  expect(open.read('.density/gptme/density_guard/hooks/steps.py')).toContain('def register')
  open.run('uninstall', 'gptme')
  expect(existsSync(join(open.home, CONFIG))).toBe(false)

  const mine = '[plugins]\nenabled = ["other"] # only this\n'
  const limited = user({ [CONFIG]: mine, 'work/.github/gptme.toml': '# Ours\n' })
  limited.run('install', 'gptme', '--workspace', 'work')
  expect(parsed(limited.read('work/.github/gptme.toml')).plugins.enabled).toEqual(['density_guard'])
  limited.run('install', 'gptme')
  expect(parsed(limited.read(CONFIG)).plugins.enabled).toEqual(['other', 'density_guard'])
  limited.run('uninstall', 'gptme')
  limited.run('uninstall', 'gptme', '--workspace', 'work')
  expect([limited.read(CONFIG), limited.read('work/.github/gptme.toml')]).toEqual([mine, '# Ours\n'])
})

test('install edits the local file when that one’s list is in force, and keeps a link and its permissions', () => {
  const { home, run, read } = user({ [CONFIG]: '', 'dotfiles/local.toml': '[plugins]\npaths = ["mine"]\n' })
  const [link, target] = [join(home, '.config/gptme/config.local.toml'), join(home, 'dotfiles/local.toml')]
  symlinkSync(target, link)
  chmodSync(target, 0o640)
  run('install', 'gptme')
  expect(parsed(read('dotfiles/local.toml')).plugins.paths).toHaveLength(2)
  expect([read(CONFIG), lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual(['', true, 0o640])
})

test.each([
  ['[env]\nA = \n', /config.toml: line 2: /],
  ['[plugins]\npaths = "one"\n', /line 2: "paths" is not a list/],
  [Buffer.from([0x23, 0xd6, 0xd0]), /not UTF-8/],
])('settings that cannot be read are named and left as they were: %j', (content, cause) => {
  const { home, run } = user({ [CONFIG]: content })
  expect(run('install', 'gptme')).toMatchObject({ status: 2, err: expect.stringMatching(cause) })
  expect(readFileSync(join(home, CONFIG))).toEqual(Buffer.from(content))
})

test('doctor finds its sample rewritten although anchors follow it', () => {
  cli(['anchor', 'add', 'The port is 5433.'])
  expect(cli(['doctor'], { env: { HOME: scratch() } })).toMatchObject({
    status: 0,
    out: expect.stringMatching(/^ok +this copy/),
  })
})

test('doctor proves this copy with a sample, and names the fix for shadow mode and for a list that leaves us out', () => {
  const { run } = user()
  expect(run('doctor')).toMatchObject({
    status: 0,
    out: expect.stringMatching(/^ok .* recalled\nok +storage.*\nok +archive.*\nnote .* no host/),
  })
  expect(JSON.parse(run('stats', '--json').out).sessions).toEqual([])
  const shadow = user({ 'strategies.yml': 'mode: shadow', 'gptme.toml': '[plugins]\nenabled = ["other"]\n' })
  shadow.run('install', 'gptme')
  const { status, out } = shadow.run('doctor')
  expect(status).toBe(1)
  expect(out).toMatch(/shadow mode[\s\S]*mode: balanced[\s\S]*Add "density_guard" to "enabled" in .*gptme.toml/)
})
