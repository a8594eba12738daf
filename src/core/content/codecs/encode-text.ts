import { CODECS } from './codecs.js'
import type { Encoded } from './encode.js'
import { groupMessages } from './group-messages.js'
import { dropLabels, groupPlainMatches, plainPathOf } from './group-searches.js'
import { LINE_LABEL } from './searches.js'
import { shortenFolder, shortenFolderIfWorthIt } from './shorten-folder.js'
import { unpaint } from './tsc-colours.js'

/** The share of its lines that makes a text the result of a search. */
const SEARCH_SHARE = 0.8

/** Compiler or linter output with each message once. */
export function encodeMessages(text: string): Encoded | undefined {
  const lines = text.split('\n')
  const isPretty = text.includes('\x1b[90m TS')
  const pretty = isPretty ? checked('tsc-pretty/1', groupMessages(unpaint(lines)), text) : undefined
  return pretty ?? checked('messages/1', groupMessages(lines), text)
}

/** Paths without the folder that they share, on the lines that `isOpen` names. */
export function encodeFolder(text: string, isOpen: (line: string) => boolean): Encoded | undefined {
  return checked('folder/1', shortenFolder(text.split('\n'), isOpen), text)
}

/** Matches that have no line numbers, or that a host has labelled `Line 12: `. */
export function encodeSearch(text: string): Encoded | undefined {
  const lines = text.split('\n')
  const filled = lines.filter(line => line.trim() !== '')
  const isLabelled = (line = ''): boolean => LINE_LABEL.test(line)
  const isMost = (test: (line: string, index: number) => boolean): boolean =>
    filled.filter(test).length >= filled.length * SEARCH_SHARE
  if (isMost((line, index) => isLabelled(line) || isLabelled(filled[index + 1]))) {
    const isPath = (_: string, index: number): boolean => !isLabelled(lines[index]) && isLabelled(lines[index + 1])
    return checked('matches/1', shortenFolderIfWorthIt(dropLabels(lines), isPath), text)
  }
  if (!isMost(line => plainPathOf(line) !== undefined)) return undefined
  return checked(
    'grep-plain/1',
    shortenFolderIfWorthIt(groupPlainMatches(lines), line => !line.startsWith(':')),
    text,
  )
}

/** `grep/2` for a `grep/1` form whose files share a folder. Paths are left: they would take three steps to put together. */
export function withSharedFolder(first: Encoded, original: string): Encoded {
  if (first.codec !== 'grep/1') return first
  const grouped = first.text.split('\n')
  const isRow = (line = ''): boolean => /^\d+[:-]/.test(line)
  const short = shortenFolderIfWorthIt(grouped, (line, index) => !isRow(line) && isRow(grouped[index + 1]))
  return (short !== grouped && checked('grep/2', short, original)) || first
}

/** A stray line that looks like part of the form makes it ambiguous. That is the input's doing, not a fault. */
function checked(codec: string, written: readonly string[], original: string): Encoded | undefined {
  const text = written.join('\n')
  try {
    const isExact = text.length < original.length && CODECS.get(codec)?.decode(text) === original
    return isExact ? { kind: 'exact', codec, text } : undefined
  } catch (error) {
    // A range error is a stray label that would spell out to more than a string can hold.
    if (error instanceof SyntaxError || error instanceof RangeError) return undefined
    throw error
  }
}
