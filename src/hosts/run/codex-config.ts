import { homedir } from 'node:os'
import { join } from 'node:path'
import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser'
import { fieldsOf, type Wire } from '../../formats/wire.js'
import { givenOf, valuesOf } from './arguments.js'
import type { Launch } from './client.js'
import { readSettings } from './settings-file.js'

const SYSTEM_FILE = '/etc/codex/config.toml'

const parse = (text: string): Wire => getStaticTOMLValue(parseTOML(text, { tomlVersion: '1.1' }))

/** Looks keys up as Codex does. A project's own file is not among the layers, since it cannot name a provider. */
export function codexConfig({ args, env }: Launch): (...path: string[]) => unknown {
  const home = env.CODEX_HOME || join(homedir(), '.codex')
  const profiles = valuesOf(args, '--profile', '-p').slice(-1)
  const own = givenOf(args, '--ignore-user-config')
    ? []
    : ['config.toml', ...profiles.map(name => `${name}.config.toml`)]
  const layers = [
    ...[SYSTEM_FILE, ...own.map(name => join(home, name))].map(path => readSettings(path, parse)),
    ...valuesOf(args, '--config', '-c').map(overrideOf),
  ]
  return (...path) =>
    layers
      .map(layer => path.reduce<unknown>((value, key) => fieldsOf(value)[key], layer))
      .findLast(value => value !== undefined)
}

/** `a.b=VALUE`, where a value that is no TOML is a string. */
function overrideOf(given: string): unknown {
  const [key = '', ...rest] = given.split('=')
  const text = rest.join('=').trim()
  let value: unknown
  try {
    value = parse(`value = ${text}`).value
  } catch {
    value = text.replace(/^["']|["']$/g, '')
  }
  return key
    .trim()
    .split('.')
    .reduceRight((inner, name) => ({ [name]: inner }), value)
}
