import { BOUND_KEYS } from '../core/contract/bounds.js'
import { rewritesEntries } from '../core/contract/policy.js'
import type { Layer, Preset, Rule, Settings } from '../core/contract/settings.js'
import { resolvePolicy, withPreset } from '../core/policy/policy.js'
import { isInside } from '../files/paths.js'

export const TRUST_ADVICE = 'Run `density-guard trust` there to allow it.'

/** Where the user's text is kept, and for how long. */
const KEEPING = ['store', 'archiveDir', 'ledgerDir', 'mirrorDir', ...BOUND_KEYS] as const

export interface Surroundings {
  readonly workspace: string
  readonly home: string
  readonly preset: Preset | undefined
  readonly isTrusted: boolean
}

export interface Confined {
  /** Weakest first. */
  readonly layers: readonly Layer[]
  readonly notices: readonly string[]
}

type Editable = { -readonly [Key in keyof Settings]: Settings[Key] }

/**
 * A workspace's file in place of the user's `own`, whose word on privacy still holds. A trusted workspace can
 * overrule that by name. An untrusted one can only be stricter.
 */
export function underOwnRules(file: Layer, own: Layer, around: Surroundings): Confined {
  const { layers, notices } = around.isTrusted ? { layers: [file], notices: [] } : confined(file, own, around)
  const { protectedTools } = own.settings
  const keepsProtection = ({ settings, locate }: Layer): Layer =>
    protectedTools && settings.protectedTools
      ? {
          locate,
          settings: { ...settings, protectedTools: [...new Set([...protectedTools, ...settings.protectedTools])] },
        }
      : { locate, settings }
  return { layers: [inherited(own, file, around), ...layers.map(keepsProtection)], notices }
}

function inherited({ settings, locate }: Layer, file: Layer, { isTrusted }: Surroundings): Layer {
  // Bounds belong to an archive, so they do not follow a workspace to another.
  const sharesArchive = (['store', 'archiveDir'] as const).every(key => file.settings[key] === settings[key])
  const keeping = isTrusted ? (sharesArchive ? BOUND_KEYS : []) : KEEPING
  const rules = [...(settings.rules ?? []).entries()].filter(([, rule]) => rule.archive !== undefined)
  const keys = ['protectedTools' as const, ...keeping].filter(key => key in settings)
  return {
    settings: { ...Object.fromEntries(keys.map(key => [key, settings[key]])), rules: rules.map(([, rule]) => rule) },
    locate: path => locate(path[0] === 'rules' ? path.with(1, String(rules[Number(path[1])]?.[0])) : path),
  }
}

/** Cloning a repository must not send text elsewhere, store more of it, or delete it. */
function confined({ settings: given, locate }: Layer, own: Layer, around: Surroundings): Confined {
  const { workspace, home, preset } = around
  const users = resolvePolicy(withPreset([own], preset), home)
  const [settings, notices]: [Editable, string[]] = [{ ...given }, []]
  const refuse = (path: readonly string[], deed: string): void =>
    void notices.push(
      `${locate(path)}: "${path.at(-1)}" is ignored: a workspace that is not trusted may not ${deed}. ${TRUST_ADVICE}`,
    )
  const ignore = (key: keyof Settings, deed: string): void => {
    delete settings[key]
    refuse([key], deed)
  }
  for (const key of KEEPING.filter(key => key in given && given[key] !== users[key]))
    ignore(key, 'choose where your text is kept, or for how long')
  if (given.model) ignore('model', 'send your text to a model')
  if (Object.keys(given.sinks ?? {}).length > 0) ignore('sinks', 'direct your sinks')
  if (given.mirror && !users.mirror) ignore('mirror', 'write whole requests to disk')
  if (given.anchorsFile && !isInside(given.anchorsFile, workspace)) ignore('anchorsFile', 'name a file outside itself')
  if (given.rules && users.rules.some(({ archive }) => archive === false))
    settings.rules = given.rules.map((rule, index): Rule => {
      const { archive, ...others } = rule
      if (archive !== true) return rule
      refuse(['rules', String(index), 'archive'], `lift the "archive: false" of ${own.locate(['rules'])}`)
      return others
    })

  // Only `guard: warn` stores the user's words. Without it, a policy that rewrites nothing stores no conversation.
  const wanted = resolvePolicy(withPreset([{ settings, locate }], preset), home)
  const held: Editable = {}
  if (users.guard !== 'warn' && wanted.guard === 'warn') held.guard = users.guard
  if (users.guard !== 'warn' && !rewritesEntries(users) && rewritesEntries(wanted)) held.write = false
  if (held.guard && given.guard) refuse(['guard'], `store the words that ${own.locate(['guard'])} keeps off the disk`)
  if ('write' in held)
    notices.push(
      `${locate([])}: results are only measured: ${own.locate(['guard'])} stores no conversation, and a workspace that is not trusted may not change that. ${TRUST_ADVICE}`,
    )
  return {
    layers: [
      { settings, locate },
      { settings: held, locate: own.locate },
    ],
    notices,
  }
}
