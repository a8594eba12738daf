import { existsSync, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { Option } from 'commander'
import { InputError } from '../core/base/errors.js'
import { print, writing } from './io.js'

/** A file, or `true` for standard output. */
export type PageFlag = string | true

export function htmlOption(): Option {
  return new Option('--html [file]', 'write the report as a page with charts (default: standard output)')
}

/** Before the work, which may take minutes. `--html a.json b.json` would take the first input for the page's name. */
export function checkPageName(html: PageFlag | undefined): void {
  if (typeof html !== 'string') return
  if (/\.(?:jsonl?|ndjson|zstd?|ya?ml)$/i.test(html) || statSync(html, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`--html would overwrite ${html}; give it a name for the page, or put it last`)
  if (!existsSync(dirname(html))) throw new InputError(`cannot write ${html}: there is no folder ${dirname(html)}`)
}

/** Writes the page, if one was asked for. Returns whether it took the place of the usual output. */
export function wasPrinted(html: PageFlag | undefined, page: () => string): boolean {
  if (typeof html === 'string') writing(html, () => writeFileSync(html, page()))
  if (html === true) print(page())
  return html === true
}
