import { inBoth, type Locale, verbatim, type Words } from './locale.js'

/** Bad input or settings. The message names the cause and is fit to show to a user. */
export class InputError extends Error {
  override name = 'InputError'
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

const WORDS = new WeakMap<object, Words>()

/** An error whose `message` is in `locale`, and which `wordsOf` gives in either language. */
export function wordedError(words: Words, locale: Locale = 'en', Kind: new (message: string) => Error = Error): Error {
  const error = new Kind(words[locale])
  WORDS.set(error, words)
  return error
}

export function inputError(words: Words, locale: Locale = 'en'): InputError {
  return wordedError(words, locale, InputError)
}

/** An error that starts with its place, such as a file and a line. */
export function errorAt(place: string, cause: Words): InputError {
  return inputError(inBoth(locale => `${place}: ${cause[locale]}`))
}

/** An error of Node or of a library has only its own message. */
export function wordsOf(error: unknown): Words {
  return WORDS.get(error as object) ?? verbatim(messageOf(error))
}

/** An error's message, and a line on what comes of it. */
export function followedBy(error: unknown, line: Words): Words {
  return inBoth(locale => `${wordsOf(error)[locale]}\n${line[locale]}`)
}

/** Whether a file system error says that nothing is at the path. */
export function isMissingFile(error: unknown): boolean {
  const code = (error as NodeJS.ErrnoException | undefined)?.code
  return code === 'ENOENT' || code === 'ENOTDIR'
}

/** The result of a file system call, or nothing if its path does not exist. */
export function unlessMissing<T>(access: () => T): T | undefined {
  try {
    return access()
  } catch (error) {
    if (isMissingFile(error)) return undefined
    throw error
  }
}
