import { type Locale, say } from '../../core/base/locale.js'
import { printable, shorten } from '../../core/base/text.js'
import type { Happening } from '../../core/state/ledger/happenings.js'
import type { Starvation, StoryStep } from './story.js'

const PHRASE_CHARS = 80
const MOST_PHRASES = 3

const VERBS: Record<Happening['what'], readonly [en: string, zh: string]> = {
  rewritten: ['rewrote', '改写'],
  measured: ['would have shortened', '本可缩短'],
  stub: ['pruned', '裁剪'],
  removal: ['removed', '移除'],
  card: ['made a card of', '换成卡片'],
  summary: ['summarised', '摘要'],
  compacted: ['the host compacted', '宿主压缩了历史'],
  recalled: ['the model recalled', '模型取回'],
  fault: ['FAULT', '故障'],
}

function happeningLine({ what, subject, from, strategy, why, tokens, tokensAfter }: Happening, locale: Locale): string {
  const head = [say(locale, ...VERBS[what]), subject, from && say(locale, `of step ${from}`, `（第 ${from} 步）`)]
  const sizes =
    tokens !== undefined && `${[tokens, tokensAfter ?? []].flat().join(' → ')} ${say(locale, 'tokens', 'token')}`
  return [head.filter(Boolean).join(' '), sizes, [strategy, why].filter(Boolean).join(': ')].filter(Boolean).join(' · ')
}

function starvationLine({ phrase, subject, hiddenAt, strategy }: Starvation, locale: Locale): string {
  const used = JSON.stringify(shorten(phrase, PHRASE_CHARS))
  const cause = hiddenAt
    ? say(locale, `, which ${strategy} hid at step ${hiddenAt}`, `，${strategy} 在第 ${hiddenAt} 步将其隐藏`)
    : ''
  return say(locale, `STARVED for ${used} from ${subject}${cause}`, `信息缺失：${used}，出自 ${subject}${cause}`)
}

/** The steps at which nothing happened are left out. */
export function storyText(story: readonly StoryStep[], locale: Locale): string {
  return story
    .filter(({ happenings, starved }) => happenings.length + starved.length > 0)
    .flatMap(({ step, raw, sent, happenings, starved }) => {
      const more = starved.length - MOST_PHRASES
      const lines = [
        ...happenings.map(one => happeningLine(one, locale)),
        ...starved.slice(0, MOST_PHRASES).map(one => starvationLine(one, locale)),
        ...(more > 0 ? [say(locale, `and for ${more} more`, `另有 ${more} 处`)] : []),
      ]
      const head =
        raw === undefined
          ? say(locale, 'with no request yet', '尚未随请求发出')
          : say(locale, `step ${step}: sent ${sent} of ${raw} tokens`, `第 ${step} 步：发送 ${sent}，原为 ${raw} token`)
      return [head, ...lines.map(line => `  ${printable(line)}`)]
    })
    .map(line => `${line}\n`)
    .join('')
}
