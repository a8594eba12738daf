import { CLEANUPS, clean, hardFacts, isErrorLine, isLogShaped } from '../../core/kit.js'

/** The indexes that `isSampled` picks, and the first of each error line, which no sample may lose. Mere talk of errors is not one. */
export function sampleWithErrors(lines: readonly string[], isSampled: (index: number) => boolean): number[] {
  const seen = new Set<string>()
  return [...lines.keys()].filter(index => {
    const line = clean(lines[index] as string, CLEANUPS)
    const isNewError =
      isErrorLine(line) && (isLogShaped(line) || hardFacts(line).length > 0) && seen.size < seen.add(line).size
    return isNewError || isSampled(index)
  })
}
