import type { Words } from '../base/locale.js'

export type ListScope = 'workspace' | 'default'

/** A sentence that names the encoding in which a list's file was read. */
export interface Reading {
  readonly text: Words
  /** The file is not UTF-8, so that its anchors may be garbled. */
  readonly isGuess: boolean
}

export interface AnchorList {
  readonly path?: string
  /** Where it stands for several files, those that have anchors. */
  paths?(): Promise<string[]>
  read(): Promise<string[]>
  /** One for each file that is not ASCII and has no byte order mark. */
  readings?(): Promise<Reading[]>
  /** Returns whether it was new. */
  add(anchor: string): Promise<boolean>
  /** Returns those that were removed. */
  remove(text: string): Promise<string[]>
}

const LIST_MARK =
  /^(?:[-*+•·]\s+(?:\[[ xX]\]\s+)?|[•·]|\d{1,3}(?:[.)]\s+|[、．）]\s*|\.(?=[^\d\s]))|[（(]\d{1,3}[)）]\s*)/

const QUOTED = /^(?:"([^"]*)"|'([^']*)'|“([^“”]*)”|‘([^‘’]*)’|「([^「」]*)」|『([^『』]*)』|`([^`]*)`)$/

/** The anchor on a line of the list, if it has one. */
export function anchorOn(line: string): string | undefined {
  const text = line.trim()
  if (/^(?:[#＃]|<!--|```|[-*=]{3,}$|[-*+]$)/.test(text)) return undefined
  const bare = text.replace(LIST_MARK, '').trim()
  return (
    (
      QUOTED.exec(bare)
        ?.slice(1)
        .find(inner => inner !== undefined) ?? bare
    ).trim() || undefined
  )
}

/** The anchor with that text, or if there is none, each that contains it. */
export function matching(anchors: readonly string[], text: string): string[] {
  return anchors.filter(anchors.includes(text) ? anchor => anchor === text : anchor => anchor.includes(text))
}
