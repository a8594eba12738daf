import type { Candidate, Strategy } from '../../core/kit.js'
import { defineStrategy, fold } from '../../core/kit.js'
import { phrasesIn } from './phrases.js'

const HAN = /[\u3400-\u9fff]/g
const STOP_WORDS =
  /好的|谢谢|没问题|知道|这个|那个|什么|怎么|可以|一下|然后|就是|我们|你们|哈哈|继续|差不多|没关系|不好意思/g

/** Chinese phrases, chains, ids, paths and quantities. Each makes its sentence more likely to be a premise. */
export const zhAnchors: Strategy = defineStrategy({
  name: 'zh-anchors',
  phase: 'anchors',
  priority: 190,
  policy: 'strict',
  extract(input): Candidate[] {
    const isPhrase = (anchor: string): boolean =>
      (fold(anchor).replace(STOP_WORDS, '').match(HAN)?.length ?? 0) >= input.minAnchorLength
    return phrasesIn(input, [
      [/[“《「『]([^“”《》「」『』]{2,60})[”》」』]/g, 0.4, isPhrase],
      [/[\u3400-\u9fff]{1,8}(?: ?→ ?[\u3400-\u9fff]{1,8})+/g, 1, isPhrase],
      [/[\u3400-\u9fff]{1,8}(?:、[\u3400-\u9fff]{1,8}){2,}/g, 0.4, isPhrase],
      [/(?<![A-Za-z\d])[A-Z]{1,3}-?\d{2,5}(?![A-Za-z\d])/g, 0.5],
      [/[\u3400-\u9fff\w]{1,20}(?:\/[\u3400-\u9fff\w-]{1,20})+\.[a-z]{2,4}/g, 0.2, isPhrase],
      [
        /(?<![第\d.一二三四五六七八九十])(?:\d[\d.]{0,10}(?:[—~～–-]+\d+)? ?|[二两兩三四五六七八九十][零一二两三四五六七八九十百千万萬]{0,10}|一[十百千万萬][零一二三四五六七八九十百千]{0,8})[万萬]?(?:[章回里米斤吨年月日天周号岁歲点點人位名次条條件本张張页頁字元块塊倍成层層级級度单發发%％]|公里|小时|小時|分钟|分鐘|个月|毫[升米克秒]|厘米|公斤)/g,
        0.2,
      ],
      [/[\u3400-\u9fff]{12,}/g, 0.1, isPhrase],
    ])
  },
})
