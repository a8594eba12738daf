import { statSync } from 'node:fs'
import { relative } from 'node:path'
import type { Command } from 'commander'
import type { Assembly } from '../../compose.js'
import { LIMITS } from '../../core/base/limits.js'
import { type Locale, say } from '../../core/base/locale.js'
import { splitLines } from '../../core/base/text.js'
import type { TokenCounter } from '../../core/base/tokens/counter.js'
import { loadExactCounter } from '../../core/base/tokens/exact.js'
import { CLEANUPS, clean } from '../../core/content/cleanups.js'
import { peel } from '../../core/content/envelope.js'
import { details, hardFacts } from '../../core/content/hard-facts.js'
import type { SkipReason } from '../../core/contract/events/session.js'
import { isLossless } from '../../core/contract/strategies/proposal.js'
import { formatPercent, formatTable, percent } from '../../lab/table.js'
import { type PolicyFlags, terminalLocale, withEngine, withPolicyFlags } from '../engine.js'
import { compressFile } from '../file-result.js'
import { filesAt } from '../files.js'
import { print, printJson, readInput } from '../io.js'

interface Measurement {
  readonly file: string
  readonly kind: string | null
  readonly strategy: string | null
  readonly skipReason: SkipReason | null
  readonly tokensBefore: number
  readonly tokensAfter: number
  /** Tokens after over tokens before. */
  readonly ratio: number
  /** Percent of the distinct paths, commands, versions and URLs that are still in sight. */
  readonly hardFactSurvival: number | null
  /** The same for figures and identifiers. */
  readonly detailSurvival: number | null
}

export function addMeasure(program: Command): void {
  withPolicyFlags(program.command('measure'))
    .description('report what the policy would make of each file in a folder; stores nothing')
    .argument('<folder>', 'saved tool results, or one file')
    .option('--tool <name>', 'the tool that produced them')
    .option('--json', 'print the report as JSON')
    .action(async (folder: string, flags: PolicyFlags & { tool?: string; json?: boolean }) => {
      const paths = filesAt(folder)
      const work = async (engine: Assembly): Promise<void> => {
        const counter = await loadExactCounter()
        const files: Measurement[] = []
        for (const path of paths)
          files.push(await measure(path, relative(folder, path) || path, flags.tool, engine, counter))
        const sum = (key: 'tokensBefore' | 'tokensAfter'): number => files.reduce((total, file) => total + file[key], 0)
        const total = sizes(sum('tokensBefore'), sum('tokensAfter'))
        if (flags.json) printJson({ tokenizer: 'o200k_base', files, total })
        else print(formatReport(files, total, terminalLocale(engine.runtime.policy)))
      }
      await withEngine(flags, work, { storage: 'memory', settings: { mode: 'safe', write: true } })
    })
}

type Sizes = Pick<Measurement, 'tokensBefore' | 'tokensAfter' | 'ratio'>

function sizes(tokensBefore: number, tokensAfter: number): Sizes {
  return {
    tokensBefore,
    tokensAfter,
    ratio: tokensBefore === 0 ? 1 : Math.round((1000 * tokensAfter) / tokensBefore) / 1000,
  }
}

async function measure(
  path: string,
  file: string,
  tool: string | undefined,
  engine: Assembly,
  counter: TokenCounter,
): Promise<Measurement> {
  const bytes = statSync(path).size > LIMITS.resultChars ? undefined : await readInput(path)
  const compressed = bytes && (await compressFile(engine, bytes, tool, path))
  if (!bytes || !compressed) {
    const skipReason = bytes ? 'binary' : 'too-large'
    return {
      file,
      kind: null,
      strategy: null,
      skipReason,
      ...sizes(0, 0),
      hardFactSurvival: null,
      detailSurvival: null,
    }
  }
  const { text, decision } = compressed
  const original = bytes.toString()
  const passed = decision.type === 'result-passed'
  const survival = (extract: (line: string) => string[]): number | null => {
    const before = factsIn(peel(original).body, extract)
    const after = passed || isLossless(decision.kind) ? before : factsIn(text, extract)
    return percent([...before].filter(fact => after.has(fact)).length, before.size)
  }
  const before = counter.count(original)
  return {
    file,
    kind: decision.content ?? null,
    strategy: passed ? null : decision.strategy,
    skipReason: passed ? decision.reason : null,
    ...sizes(before, passed ? before : counter.count(text)),
    hardFactSurvival: survival(hardFacts),
    detailSurvival: survival(details),
  }
}

function factsIn(text: string, extract: (line: string) => string[]): Set<string> {
  return new Set(splitLines(text).flatMap(line => extract(clean(line, CLEANUPS))))
}

function formatReport(files: readonly Measurement[], total: Sizes, locale: Locale): string {
  const figures = (row: Sizes): string[] => [String(row.tokensBefore), String(row.tokensAfter), row.ratio.toFixed(2)]
  const header = say(
    locale,
    'file|kind|strategy|o200k tokens|after|ratio|hard facts|details',
    '文件|类型|策略|o200k token|改写后|比例|硬事实|细节',
  )
  const rows = files.map(row => [
    row.file,
    row.kind ?? '-',
    row.strategy ?? say(locale, `skipped: ${row.skipReason}`, `跳过：${row.skipReason}`),
    ...figures(row),
    formatPercent(row.hardFactSurvival),
    formatPercent(row.detailSurvival),
  ])
  const table = formatTable([header.split('|'), ...rows, [say(locale, 'total', '合计'), '', '', ...figures(total)]], 3)
  const footer = say(
    locale,
    'Hard facts and details are the shares that stay in sight; the rest can be recalled. Tokens are counted with o200k, where `compress` estimates them.',
    '硬事实和细节指仍然直接可见的比例，其余的可以取回。这里的 token 按 o200k 计数，`compress` 给出的则是估算值。',
  )
  return `${table}\n${footer}\n`
}
