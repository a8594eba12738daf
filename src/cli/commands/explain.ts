import { isUtf8 } from 'node:buffer'
import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import type { Assembly } from '../../compose.js'
import { InputError } from '../../core/base/errors.js'
import { LIMITS } from '../../core/base/limits.js'
import { detectLocale, type Locale, say } from '../../core/base/locale.js'
import { shorten, splitLines } from '../../core/base/text.js'
import { rewritesEntries } from '../../core/contract/policy.js'
import { keyed } from '../../core/entry/tool-result.js'
import { formatTable } from '../../lab/table.js'
import { type Explanation, explain, type Try } from '../../lab/tuning/explain.js'
import { contextWindowOption, pricesOption, terminalLocale, withEngine, withPolicyFlags } from '../engine.js'
import { asTranscript, explainStored, explainTranscript, type SessionFlags } from '../explain-session.js'
import { explainSkip, fileArguments, refuseOverLimit } from '../file-result.js'
import { print, printJson, readInput } from '../io.js'
import { whyOff } from './strategies.js'

const PREVIEW = { lines: 12, chars: 160 }

interface Flags extends SessionFlags {
  readonly tool?: string
  readonly model?: string
  readonly full?: boolean
}

export function addExplain(program: Command): void {
  withPolicyFlags(program.command('explain'))
    .description('tell a session step by step, or show what each strategy makes of one tool result; stores nothing')
    .argument('[file]', 'a transcript, the id of a stored session, or a tool result (default: standard input)')
    .option('--tool <name>', 'take the input for a result of this tool')
    .option('--model <name>', 'the model that would read it')
    .option('--full', 'print each rewrite whole')
    .addOption(pricesOption())
    .addOption(contextWindowOption())
    .option('--json', 'print the report as JSON')
    .action(async (file: string | undefined, flags: Flags) => {
      const maySession = flags.tool === undefined
      if (maySession && file !== undefined && file !== '-' && !existsSync(file)) return explainStored(file, flags)
      const bytes = await readInput(file, maySession ? LIMITS.transcriptBytes : undefined)
      const transcript = maySession && asTranscript(bytes)
      if (transcript) return explainTranscript(transcript, file ?? '-', flags)
      const work = async ({ runtime }: Assembly): Promise<void> => {
        const [{ policy }, { tool, model }] = [runtime, flags]
        if (!isUtf8(bytes))
          throw new InputError(
            `${file ?? 'the input'} is not UTF-8 text, so it always passes unchanged; convert it to UTF-8 first`,
          )
        const result = keyed({ text: bytes.toString(), tool, args: fileArguments(file) }, '')
        const written = policy.locale === 'auto' ? detectLocale(result.text) : policy.locale
        const report = await explain(result, model === undefined ? {} : { model }, written, runtime)
        refuseOverLimit(report.skipReason, result.text, file)
        const [locale, rewrites] = [terminalLocale(policy), rewritesEntries(policy)]
        const shadow = say(
          locale,
          '\nThis policy only measures, so the model gets the original.\n',
          '\n当前策略仅测量，模型收到的仍是原文。\n',
        )
        if (flags.json) printJson({ ...report, rewrites })
        else print(format(report, flags.full === true, locale) + (rewrites ? '' : shadow))
      }
      await withEngine(flags, work, { storage: 'memory' })
    })
}

function reasonOf({ verdict, detail, kind }: Try, winner: string | null, locale: Locale): string {
  if (verdict === 'won') return say(locale, `wins (${kind})`, `胜出（${kind}）`)
  if (verdict === 'outranked')
    return say(locale, `passes (${kind}), but ${winner} comes first`, `可行（${kind}），但 ${winner} 优先`)
  if (verdict === 'no-proposal') return say(locale, 'has no proposal', '没有给出改写')
  if (verdict.startsWith('off-')) return whyOff(verdict.slice('off-'.length) as Parameters<typeof whyOff>[0], locale)
  return `${verdict}: ${detail}`
}

function format({ tokens, content, skipReason, winner, tries }: Explanation, full: boolean, locale: Locale): string {
  const opening = say(
    locale,
    `${content ?? 'text'}, about ${tokens} tokens\n\n`,
    `${content ?? '文本'}，约 ${tokens} token\n\n`,
  )
  if (skipReason) return `${opening}${explainSkip(skipReason, locale)}\n`
  const rows = tries.map(tried => [
    tried.strategy,
    String(tried.priority),
    String(tried.tokensAfter ?? ''),
    reasonOf(tried, winner, locale),
  ])
  const header = say(locale, 'strategy|priority|tokens|outcome', '策略|优先级|token|结果').split('|')
  const previews = tries.flatMap(({ strategy, text }) => {
    if (text === undefined) return []
    const lines = splitLines(text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, ''))
    const rest =
      lines.length > PREVIEW.lines
        ? [
            say(
              locale,
              `(${lines.length - PREVIEW.lines} more lines; see --full)`,
              `（还有 ${lines.length - PREVIEW.lines} 行，见 --full）`,
            ),
          ]
        : []
    const shown = full ? lines : [...lines.slice(0, PREVIEW.lines).map(line => shorten(line, PREVIEW.chars)), ...rest]
    return [`\n── ${strategy} ──\n${shown.join('\n')}\n`]
  })
  return opening + formatTable([header, ...rows], 4) + previews.join('')
}
