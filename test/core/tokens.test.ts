import { expect, test } from 'vitest'
import { estimateTokens } from '../../src/core/base/tokens/estimate.js'
import { loadExactCounter } from '../../src/core/base/tokens/exact.js'
import { prose, recordsJson, serviceLog, sourceCode, unifiedDiff } from '../support/texts.js'

const CHINESE =
  '压缩之后，模型仍然需要知道用户一开始定下的规则。我们先把原文存档，再把较短的形式交给模型；如果它想看细节，可以随时取回。'

test.each([
  ['a log', serviceLog()],
  ['JSON', recordsJson()],
  ['a diff', unifiedDiff()],
  ['code', sourceCode()],
  ['English', prose()],
  ['Chinese', CHINESE.repeat(5)],
])('the estimate for %s is within 15 percent of o200k', async (_, text) => {
  const exact = (await loadExactCounter()).count(text)
  expect(Math.abs(estimateTokens(text) / exact - 1)).toBeLessThan(0.15)
})

test('the exact counter takes special tokens as text', async () => {
  expect((await loadExactCounter()).count('<|endoftext|>')).toBeGreaterThan(1)
})
