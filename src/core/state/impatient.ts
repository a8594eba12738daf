import type { Archive } from '../contract/services.js'

/** A failure that took this long was a wait, and is not of one text alone. */
const SLOW_MS = 1000

/** The archive for one fallback, which tries each text in turn. Once it has waited in vain, it fails at once. */
export function impatient(archive: Archive): Archive {
  let failure: { readonly error: unknown } | undefined
  const access = async <T>(work: () => Promise<T>): Promise<T> => {
    if (failure) throw failure.error
    const started = performance.now()
    try {
      return await work()
    } catch (error) {
      if (performance.now() - started > SLOW_MS) failure = { error }
      throw error
    }
  }
  return { put: (text, wanted) => access(() => archive.put(text, wanted)), get: id => access(() => archive.get(id)) }
}
