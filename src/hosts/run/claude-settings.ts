import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { InputError } from '../../core/base/errors.js'
import { fieldsOf, type Wire } from '../../formats/wire.js'
import { valuesOf } from './arguments.js'
import type { Launch } from './client.js'
import { readSettings } from './settings-file.js'

export interface Layer {
  readonly source: 'user' | 'project' | 'local' | 'flag'
  /** None for settings that stand on the command line. */
  readonly path: string | undefined
  readonly settings: Wire
  /** The variables that it sets. They prevail over the environment. */
  readonly env: Readonly<Record<string, string>>
}

/** Claude Code's settings, the weakest first. An administrator's are left out, since they prevail over ours too. */
export function claudeSettings({ args, env }: Launch, workspace: string): Layer[] {
  const own = resolve(env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json')
  const sources = valuesOf(args, '--setting-sources')
    .at(-1)
    ?.split(/\s*,\s*/)
  const files = [
    ['user', join(env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json')],
    ['user', own],
    ['project', join(workspace, '.claude/settings.json')],
    ['local', join(workspace, '.claude/settings.local.json')],
  ] as const
  const flag = valuesOf(args, '--settings').at(-1)
  return [
    ...files
      .filter(([source, path]) => (sources?.includes(source) ?? true) && (source === 'user' || path !== own))
      .map(([source, path]) => layerOf(source, path, readSettings(path, JSON.parse))),
    ...(flag === undefined ? [] : [flagLayer(flag, workspace)]),
  ]
}

function flagLayer(given: string, workspace: string): Layer {
  const path = resolve(workspace, given)
  if (!given.trimStart().startsWith('{')) return layerOf('flag', path, readSettings(path, JSON.parse))
  try {
    return layerOf('flag', undefined, JSON.parse(given))
  } catch {
    throw new InputError('cannot tell the provider from --settings: its JSON is malformed')
  }
}

function layerOf(source: Layer['source'], path: string | undefined, settings: Wire): Layer {
  const env = Object.entries(fieldsOf(settings.env)).map(([name, value]) => [name, String(value)])
  return { source, path, settings, env: Object.fromEntries(env) }
}
