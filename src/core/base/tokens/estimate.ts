/** Tokens that each feature of a text costs under o200k, fitted by least squares on code, logs, JSON and prose. */
const COST = {
  word: 1,
  punctuationBeforeWord: 0.29,
  letterPastFifth: 0.06,
  unspacedLetterPastFifth: 0.07,
  capitalPastFirst: 0.09,
  consonantCluster: 0.41,
  punctuationPastSecond: 0.14,
  commonHan: 0.57,
  otherHan: 1.31,
  kanaOrHangul: 0.67,
  otherLetter: 0.28,
  otherSymbol: 0.8,
  control: 1.64,
}

const [LOWER, UPPER, DIGIT, SPACE, NEWLINE, PUNCTUATION, COMMON_HAN, HAN, SYLLABLE, LETTER, SYMBOL, CONTROL] = [
  1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
]

/** Characters that mostly merge with a neighbour into one token; classical and Traditional text has few of them. */
const FREQUENT_HAN =
  '的是在了有和这个们为上中到说要就出会可也你对生能而子那得于着下自年过发后作里用行所然家种事成方多经么去法学如都同现当没' +
  '动面起看定天分还进好小部其些主样理心她本前开但因只从想实日者意无力它与长把机第公此已工使情明性知全关点正业外将两高间由' +
  '问很最重并物手应向头文体美相见被利什等产或新己制身果加月话合回特代内信表化给世位次度任常先通教原提立及比员解名真论处各' +
  '入几口认条平系题活更别打变总何电数安少报才结反受目量再感建务做接必场件计管期市直资命金指许统区保至形便空决展科基非则却' +
  '达强即难权设式色路记品告类求据程边该交规取格望觉术领共确传观清今切让识候带导运步改收根造联持组每服快办议往元证近失转令' +
  '准布始存未远单影具字流备连调深商算质团集需价请技际约示复息究线似断精支消越器容照须增研写称功包片查易除找装显标图念引历' +
  '首局专费号另较注语仅考随选列响虽推参构节案线模态型配置错误户试测执录项输码返值态验获检创'

const CLASS_OF: Uint8Array = classTable()
const IS_VOWEL: Uint8Array = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[aeiouy]/i.test(String.fromCharCode(code))),
)

function classTable(): Uint8Array {
  const table = new Uint8Array(0x10000).fill(SYMBOL)
  table.fill(CONTROL, 0, 32).fill(PUNCTUATION, 32, 128).fill(DIGIT, 48, 58).fill(UPPER, 65, 91).fill(LOWER, 97, 123)
  table
    .fill(LETTER, 0xc0, 0x2000)
    .fill(SYLLABLE, 0x3040, 0x3100)
    .fill(HAN, 0x3400, 0xa000)
    .fill(SYLLABLE, 0xac00, 0xd7b0)
  table.fill(SPACE, 9, 10).fill(SPACE, 32, 33).fill(NEWLINE, 10, 11).fill(NEWLINE, 13, 14)
  for (const character of FREQUENT_HAN) table[character.charCodeAt(0)] = COMMON_HAN
  return table
}

const [SAMPLES, SAMPLE_CHARS] = [256, 2048]

/** Estimates o200k tokens. A text of more than 512 Ki characters is judged by that many, taken from all over it. */
export function estimateTokens(text: string): number {
  const stride = text.length / SAMPLES
  if (stride <= SAMPLE_CHARS) return inOnePass(text)
  let tokens = 0
  for (let nth = 0; nth < SAMPLES; nth++) {
    // An even stride could fall in with the text's own rhythm.
    const from = Math.floor(nth * stride + ((nth * 0.618) % 1) * (stride - SAMPLE_CHARS))
    tokens += inOnePass(text.slice(from, from + SAMPLE_CHARS))
  }
  return Math.ceil((tokens * stride) / SAMPLE_CHARS)
}

/** Cuts the text roughly where the tokenizer does, and prices each piece. */
function inOnePass(text: string): number {
  const end = text.length
  let tokens = 0
  let at = 0
  let previous = 0
  while (at < end) {
    const start = at
    const kind = classAt(text, at)
    if (kind <= UPPER) {
      while (classAt(text, at) === UPPER) at++
      const capitals = at - start
      while (classAt(text, at) === LOWER) at++
      tokens += wordCost(text, start, at, capitals, previous === SPACE)
    } else if (kind === PUNCTUATION) {
      let changes = 0
      for (at++; classAt(text, at) === PUNCTUATION; at++) if (text.charCodeAt(at) !== text.charCodeAt(at - 1)) changes++
      const joinsWord = at - start === 1 && previous !== SPACE && at < end && classAt(text, at) <= UPPER
      if (joinsWord) tokens += COST.punctuationBeforeWord
      else tokens += 1 + Math.max(0, changes - 1) * COST.punctuationPastSecond + ((at - start) >> 5)
      while (classAt(text, at) === NEWLINE) at++
    } else if (kind <= NEWLINE) {
      while (classAt(text, at) === kind) at++
      tokens += runCost(kind, at - start, classAt(text, at))
    } else {
      at++
      tokens += wideCost(kind)
    }
    previous = kind
  }
  return Math.ceil(tokens)
}

/** Not a closure of the loop above: with one, Node 20's optimiser has made whole texts count as 0 tokens. */
function classAt(text: string, index: number): number {
  return index < text.length ? (CLASS_OF[text.charCodeAt(index)] as number) : 0
}

function wordCost(text: string, start: number, end: number, capitals: number, afterSpace: boolean): number {
  let cost = COST.word + Math.max(0, capitals - 1) * COST.capitalPastFirst
  cost += Math.max(0, end - start - 5) * (afterSpace ? COST.letterPastFifth : COST.unspacedLetterPastFifth)
  for (let at = start, consonants = 0; at < end; at++) {
    consonants = IS_VOWEL[text.charCodeAt(at)] ? 0 : consonants + 1
    if (consonants >= 3) cost += COST.consonantCluster
  }
  return cost
}

function runCost(kind: number, length: number, next: number): number {
  if (kind === DIGIT) return Math.ceil(length / 3)
  if (kind === NEWLINE) return 1 + (length >> 4)
  // The last space joins the piece that follows, unless that is a number.
  return (length > 1 && next !== NEWLINE ? 1 : 0) + (next === DIGIT ? 1 : 0) + (length >> 6)
}

function wideCost(kind: number): number {
  if (kind === COMMON_HAN) return COST.commonHan
  if (kind === CONTROL) return COST.control
  if (kind === HAN) return COST.otherHan
  if (kind === SYLLABLE) return COST.kanaOrHangul
  return kind === LETTER ? COST.otherLetter : COST.otherSymbol
}
