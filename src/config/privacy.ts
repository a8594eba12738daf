import type { Words } from '../core/base/locale.js'
import { BOUND_KEYS } from '../core/contract/bounds.js'
import { rewritesEntries } from '../core/contract/policy.js'
import type { Layer, Preset, Rule, Settings } from '../core/contract/settings.js'
import { resolvePolicy, withPreset } from '../core/policy/policy.js'
import { isInside } from '../files/paths.js'

/** A notice about a setting of an untrusted workspace, with the cure. */
export function forLackOfTrust(place: string, { en, zh }: Words): Words {
  return {
    en: `${place}: ${en}. Run \`density-guard trust\` there to allow it.`,
    zh: `${place}: ${zh}。如要允许，请在该工作区运行 \`density-guard trust\`。`,
  }
}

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
  readonly notices: readonly Words[]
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
  const [settings, notices]: [Editable, Words[]] = [{ ...given }, []]
  const refuse = (path: readonly string[], deed: Words): void =>
    void notices.push(
      forLackOfTrust(locate(path), {
        en: `"${path.at(-1)}" is ignored: a workspace that is not trusted may not ${deed.en}`,
        zh: `已忽略 "${path.at(-1)}"：未受信任的工作区不能${deed.zh}`,
      }),
    )
  const ignore = (key: keyof Settings, deed: Words): void => {
    delete settings[key]
    refuse([key], deed)
  }
  for (const key of KEEPING.filter(key => key in given && given[key] !== users[key]))
    ignore(key, { en: 'choose where your text is kept, or for how long', zh: '决定你的文字存在哪里、存多久' })
  if (given.model) ignore('model', { en: 'send your text to a model', zh: '把你的文字发给模型' })
  if (Object.keys(given.sinks ?? {}).length > 0) ignore('sinks', { en: 'direct your sinks', zh: '设置你的 sink' })
  if (given.mirror && !users.mirror)
    ignore('mirror', { en: 'write whole requests to disk', zh: '把完整的请求写到磁盘上' })
  if (given.anchorsFile && !isInside(given.anchorsFile, workspace))
    ignore('anchorsFile', { en: 'name a file outside itself', zh: '指定工作区之外的文件' })
  if (given.rules && users.rules.some(({ archive }) => archive === false))
    settings.rules = given.rules.map((rule, index): Rule => {
      const { archive, ...others } = rule
      if (archive !== true) return rule
      refuse(['rules', String(index), 'archive'], {
        en: `lift the "archive: false" of ${own.locate(['rules'])}`,
        zh: `取消 ${own.locate(['rules'])} 的 "archive: false"`,
      })
      return others
    })

  // Only `guard: warn` stores the user's words. Without it, a policy that rewrites nothing stores no conversation.
  const wanted = resolvePolicy(withPreset([{ settings, locate }], preset), home)
  const held: Editable = {}
  if (users.guard !== 'warn' && wanted.guard === 'warn') held.guard = users.guard
  if (users.guard !== 'warn' && !rewritesEntries(users) && rewritesEntries(wanted)) held.write = false
  if (held.guard && given.guard)
    refuse(['guard'], {
      en: `store the words that ${own.locate(['guard'])} keeps off the disk`,
      zh: `保存 ${own.locate(['guard'])} 不允许写到磁盘上的原话`,
    })
  if ('write' in held)
    notices.push(
      forLackOfTrust(locate([]), {
        en: `results are only measured: ${own.locate(['guard'])} stores no conversation, and a workspace that is not trusted may not change that`,
        zh: `只测量、不改写：${own.locate(['guard'])} 设定了不保存对话，未受信任的工作区不能改变这一点`,
      }),
    )
  return {
    layers: [
      { settings, locate },
      { settings: held, locate: own.locate },
    ],
    notices,
  }
}
