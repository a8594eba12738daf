/** The language of all that a model or a person reads. */
export type Locale = 'zh' | 'en'

/** A message whose reader is not known yet. */
export type Words = Readonly<Record<Locale, string>>

/** For a message that is made of others. */
export function inBoth(write: (locale: Locale) => string): Words {
  return { en: write('en'), zh: write('zh') }
}

/** A name, or what another program said. */
export function verbatim(text: string): Words {
  return { en: text, zh: text }
}

/** One message in both languages. */
export function say(locale: Locale, en: string, zh: string): string {
  return locale === 'zh' ? zh : en
}

/** Chinese talk about code is full of Latin names, so a modest share of Chinese characters decides. */
export function detectLocale(text: string): Locale {
  const sample = text.slice(0, 4000)
  const han = sample.match(/[\u4e00-\u9fff]/g)?.length ?? 0
  const latinWords = sample.match(/[A-Za-z]+/g)?.length ?? 0
  const kana = sample.match(/[\u3040-\u30ff]/g)?.length ?? 0
  return han > kana * 4 && han * 3 > latinWords ? 'zh' : 'en'
}
