import { InputError, messageOf } from '../../base/errors.js'
import type { Locale } from '../../base/locale.js'
import { say } from '../../base/locale.js'
import { MARKER_SOURCE } from '../../base/marker.js'
import { countLineFeeds } from '../../base/text.js'
import type { JsonDocument } from '../json/parse.js'
import { minify } from '../json/value.js'
import { escaped, stringAt } from '../quoted.js'
import { CODECS, type Codec } from './codecs.js'

const HEADING = new RegExp(String.raw`${MARKER_SOURCE}\n\[([a-z-]+/\d+)(?: \+(\d+))?: [^\n]*\]\n`)
const QUOTED_HEADING = new RegExp(String.raw`(?<=")${MARKER_SOURCE}\\n\[[a-z-]+/\d+`)
const PART_HEADING = /^\[([a-z-]+\/\d+), next (\d+) lines: .*\]$/

/** `parts/1`: lines stand for themselves, but for those that a part's heading counts off, which are in its form. */
const PARTS: Codec = {
  kind: 'exact',
  legend: (_text, locale) => say(locale, 'nothing left out', '未略去内容'),
  decode(text: string): string {
    const lines = text.split('\n')
    const restored: string[] = []
    for (let next = 0; next < lines.length; ) {
      const line = lines[next++] as string
      const [, name, count] = PART_HEADING.exec(line) ?? []
      const from = next
      next += Number(count ?? 0)
      if (next > lines.length) throw new SyntaxError('the end of a part is missing')
      restored.push(name === undefined ? line : decodeWith(name, lines.slice(from, next).join('\n')))
    }
    return restored.join('\n')
  },
}

function codecNamed(name: string): Codec {
  const codec = name === 'parts/1' ? PARTS : CODECS.get(name)
  if (!codec) throw new InputError(`the codec ${name} is unknown; a later release of density-guard may read it`)
  return codec
}

/**
 * The line that names the codec, and the encoded text. If wrapping follows, `+N` says how many of the last characters
 * are wrapping, so that the form can be found in the result without knowing the host.
 */
export function writeLosslessForm(name: string, text: string, tail: string, locale: Locale): string {
  return `[${name}${tail && ` +${tail.length}`}: ${codecNamed(name).legend(text, locale)}]\n${text}`
}

/** The line before a lossless form that is one part of a result. */
export function partHeading(name: string, text: string, locale: Locale): string {
  return `[${name}, next ${countLineFeeds(text) + 1} lines: ${codecNamed(name).legend(text, locale)}]`
}

export interface LosslessForm {
  readonly head: string
  readonly decoded: string | JsonDocument
  readonly tail: string
}

export function readLosslessForm(text: string): LosslessForm {
  const heading = HEADING.exec(text)
  if (!heading) throw new InputError('this is not a lossless rewrite; the original of any other comes from `recall`')
  const [name, start] = [heading[1] as string, heading.index + heading[0].length]
  const codec = codecNamed(name)
  const end = text.length - Number(heading[2] ?? 0)
  try {
    if (end < start) throw new SyntaxError('its end is missing')
    return { head: text.slice(0, heading.index), decoded: codec.decode(text.slice(start, end)), tail: text.slice(end) }
  } catch (error) {
    const line = countLineFeeds(text, 0, start) + 1
    throw new InputError(`the ${name} text that starts on line ${line} is damaged: ${messageOf(error)}`)
  }
}

function spelt(decoded: string | JsonDocument): string {
  if (typeof decoded === 'string') return decoded
  const values = decoded.isLines && Array.isArray(decoded.value) ? decoded.value : [decoded.value]
  return values.map(value => minify(value)).join('\n')
}

/** What `expand` gives for a text in the named form. */
export function decodeWith(name: string, text: string): string {
  return spelt(codecNamed(name).decode(text))
}

/**
 * Decodes a lossless rewrite from its text alone. JSON comes back minified, with the same values; other text comes
 * back byte for byte. A host's wrapping stays around it.
 *
 * @throws {@link InputError} if the text is not a lossless rewrite.
 */
export function expand(text: string): string {
  const inString = HEADING.test(text) ? null : QUOTED_HEADING.exec(text)
  const quoted = inString && stringAt(text, inString.index)
  if (quoted) return quoted.before + escaped(expand(quoted.value)) + quoted.after
  const { head, decoded, tail } = readLosslessForm(text)
  return head + spelt(decoded) + tail
}
