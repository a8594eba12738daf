import type { Command } from 'commander'
import type { Assembly } from '../../compose.js'
import { type Locale, say } from '../../core/base/locale.js'
import type { InForce } from '../../core/policy/rules.js'
import { formatTable } from '../../lab/table.js'
import { describePolicy, type PartReport, type PolicyReport, type Sourced } from '../../lab/tuning/origins.js'
import { type PolicyFlags, terminalLocale, withEngine, withPolicyFlags } from '../engine.js'
import { print, printJson } from '../io.js'

const CHINESE: Readonly<Record<string, string>> = {
  default: '默认值',
  preset: '预设',
  flag: '命令行参数',
  entry: '改写新结果',
  history: '裁剪旧结果',
  anchors: '锚点',
  rules: '规则',
}

export function whyOff(off: NonNullable<InForce['off']>, locale: Locale): string {
  return {
    disabled: say(locale, 'off: not enabled', '关闭：未启用'),
    policy: say(locale, 'off: needs a higher "policy"', '关闭：需要更高的 "policy"'),
    tools: say(locale, 'off: limited to other tools', '关闭：仅限其他工具'),
  }[off]
}

export function addStrategies(program: Command): void {
  withPolicyFlags(program.command('strategies'))
    .description('print the policy in force, the order of the strategies, and where each value came from')
    .option('--tool <name>', 'apply the rules for this tool')
    .option('--model <name>', 'apply the rules for this model')
    .option('--json', 'print the report as JSON')
    .action(
      async ({ tool, model, json, ...flags }: PolicyFlags & { tool?: string; model?: string; json?: boolean }) => {
        const work = async ({ loaded, runtime }: Assembly): Promise<void> => {
          const report = describePolicy(loaded(), { tool, route: model === undefined ? {} : { model } })
          if (json) printJson(report)
          else print(format(report, terminalLocale(runtime.policy)))
        }
        await withEngine(flags, work, { storage: 'memory' })
      },
    )
}

function format({ policy, strategies, rules, sinks }: PolicyReport, locale: Locale): string {
  const named = (word: string): string => say(locale, word, CHINESE[word] ?? word)
  const here = (place: string): string =>
    named(place.replace(`${process.cwd()}/`, '').replace(/^settings$/, 'flag')).replace(/^preset(?= )/, named)
  const row = ([key, { value, from }]: [string, Sourced]): string[] => [`  ${key}`, JSON.stringify(value), here(from)]
  const part = ({ name, settings }: PartReport, state: string): string[][] => [
    [name, state, ''],
    ...Object.entries(settings)
      .filter(([key, { from }]) => key !== 'enabled' || from !== 'default')
      .map(row),
  ]
  const rows = [
    [say(locale, 'Policy', '配置'), say(locale, 'value', '值'), say(locale, 'from', '来源')],
    ...Object.entries(policy)
      .filter(([, { value }]) => value !== null)
      .map(row),
    ...strategies.flatMap((strategy, nth) => [
      ...(strategy.phase === strategies[nth - 1]?.phase ? [] : [[], [`── ${named(strategy.phase)} ──`]]),
      ...part(strategy, strategy.off ? whyOff(strategy.off, locale) : ''),
    ]),
    ...(sinks.length > 0 ? [[], ['── sinks ──']] : []),
    ...sinks.flatMap(sink => part(sink, '')),
  ]
  const ruleLines = rules.map(({ from, applies, ...rule }) => {
    const state = applies ? say(locale, 'applied', '已应用') : say(locale, 'not applied here', '此处未应用')
    return `${here(from)} (${state}): ${JSON.stringify(rule)}\n`
  })
  return formatTable(rows, 3) + (rules.length > 0 ? `\n── ${named('rules')} ──\n${ruleLines.join('')}` : '')
}
