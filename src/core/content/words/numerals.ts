const DIGITS = '零一二三四五六七八九'
const UNITS: Record<string, number> = { 十: 10, 百: 100, 千: 1000, 万: 1e4, 亿: 1e8 }
const SMALL =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  )
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ')
const SCALES: Record<string, number> = { dozen: 12, hundred: 100, thousand: 1000, million: 1e6 }

const WORD = `(?:${[...SMALL, ...TENS, ...Object.keys(SCALES)].join('|')})\\b`
const ENGLISH_NUMBER = new RegExp(`\\b${WORD}(?:(?:[ -]|(?<=hundred|thousand) and )${WORD}){0,8}`, 'g')
const CHINESE_NUMBER =
  /(?:(?<!\d)\d+(?:\.\d+)?[百千万亿]|[零〇一二两三四五六七八九十])[零〇一二两三四五六七八九十百千万亿]{0,20}(?:点[零一二三四五六七八九]+(?![十刻分点]))?/g
/** Numerals that count nothing. */
const IDIOM = /^(?:一(?![十百千万两年月天周次])|十分(?!钟)|万一)/

function chineseValue(numeral: string): number {
  const [whole = '', fraction] = numeral.replaceAll('两', '二').replaceAll('〇', '零').split('点')
  const spelt = (digits: string): string => [...digits].map(digit => DIGITS.indexOf(digit)).join('')
  if (fraction) return Number(`${chineseValue(whole)}.${spelt(fraction)}`)
  if (!/[十百千万亿]/.test(whole)) return Number(spelt(whole))
  let [total, section, digit, lastUnit] = [0, 0, 0, 1]
  for (const part of whole.match(/[\d.]+|./g) ?? []) {
    const unit = UNITS[part]
    if (unit === undefined)
      [digit, lastUnit] = [DIGITS.includes(part) ? DIGITS.indexOf(part) : Number(part), part === '零' ? 1 : lastUnit]
    else if (unit >= 1e4) [total, section, digit, lastUnit] = [total + (section + digit) * unit, 0, 0, unit]
    else [section, digit, lastUnit] = [section + (digit || 1) * unit, 0, unit]
  }
  // 两万四 is 24,000: a last digit takes the unit below the one before it.
  return total + section + digit * Math.max(1, lastUnit / 10)
}

function englishValue(numeral: string): number {
  let [total, section] = [0, 0]
  for (const word of numeral.split(/[ -]/).filter(part => part !== 'and')) {
    const scale = SCALES[word]
    if (scale === undefined) section += SMALL.includes(word) ? SMALL.indexOf(word) : (TENS.indexOf(word) + 2) * 10
    else if (scale >= 1000) [total, section] = [total + (section || 1) * scale, 0]
    else section = (section || 1) * scale
  }
  return total + section
}

/** Writes every number of a lower-case, Simplified text in plain digits. */
export function withDigits(text: string): string {
  return text
    .replace(/(?<=\d),(?=\d{3}\b)/g, '')
    .replace(/(?<![\w.])(\d+(?:\.\d+)?)k\b/g, (_, thousands: string) => String(Math.round(Number(thousands) * 1000)))
    .replaceAll('百分之', '')
    .replace(CHINESE_NUMBER, (numeral: string, at: number, all: string) =>
      IDIOM.test(all.slice(at, at + 3)) ? numeral : String(chineseValue(numeral)),
    )
    .replace(ENGLISH_NUMBER, numeral => (numeral === 'one' ? numeral : String(englishValue(numeral))))
}
