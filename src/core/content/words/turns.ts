// How people change their minds, in Simplified Chinese and English. Each pattern is tried on a sentence after `fold`.

export const either = (chinese: string, english: string): RegExp => new RegExp(`${chinese}|\\b(?:${english})\\b`)

/** It takes something back. */
export const WITHDRAWAL: RegExp = either(
  '不要了|不要啦|不考虑了|不用了|不算了|不做了|不写了|不加了|当我没说|收回|取消|撤了|撤掉|撤回|撤销|(?<![计估换打预结])算了(?!算|一|下|你|我)|作废(?!的)|拉倒|不作数|不算数|废掉|废了|放弃|划掉|推翻|解除|改主意|反悔|说错|记错|搞错|弄错|更正|不再|不管了|不对不对',
  "scrap\\w*|scratch|ignore (?:that|what|the|my)|forget (?:about|that|the|what|it|i)|never ?mind|drop (?:that|the|it)|take (?:that|it) back|on second thoughts?|changed? (?:of |my |our |her |his |their )(?:mind|plan|heart)s?|no longer(?! than)|anymore|(?<=n't .{0,40})any more(?! than)|after all|disregard|cancel\\w*|ditch\\w*|strike (?:that|the)|rip \\w+ out|(?:is|'s) out|(?:is|are|that's|it's) off(?! limits)|withdraw\\w*|lifted|correction|i was wrong|i misspoke|my mistake|no,? wait|wait,? no|(?:don't|no need to) (?:worry|bother) (?:about|with)|fell through",
)

/** It puts something in the place of what was. */
export const REPLACEMENT: RegExp = either(
  '改[成为到用走按在回由期叫]|换[成到用回]|变成|挪到|调[到成整]|[提降涨加减缩砍延]到|提前到|推迟|延[后期长]|放宽|收紧|(?:现在|今天|明天|下周|下个?月)(?:起|开始)|从今|(?:^|[, ])(?:以后|往后)|只剩|现在只|砍[了掉]|维持|恢复|结论是|想了想|之前说|前面说|刚才?说|原来说|现在可以|可以.{1,10}了|不.{1,6}了(?:[,。! ]|$)|还是.{1,14}吧',
  "instead|actually|from (?:now|here) on|\\d\\S* (?:\\w+ )?now|going forward|make (?:it|that)|(?:chang|mov|switch|push|bump|rais|lower|extend|cut|drop|shift|reschedul)\\w* (?:\\w+ ){0,4}(?:to|back|forward)|(?:up|down) to \\S*\\d\\S*|going with|rather than|(?:is|are|'s|'re|can|may) now|(?:can|may|allowed|fine|ok|okay) .{0,60}now|(?:i|we) said|earlier|turns out|^so (?:it's|we'll|we're)|new plan|thought about it|back to",
)

/** It gives way, or settles for something else. Much that is no change of mind is worded so too. */
export const CONCESSION: RegExp = either(
  '(?:也|就|都)(?:行|可以|成|没事|没关系|够)|[^记懂觉晓舍不]得了(?:[,。! ]|$)|足够|没问题|随便[你改用]|你随便|听[他她你]们?的|依[他她你]|同意|批[了准]|只[肯能好]|非要|舍不得',
  "(?:is|are|'s|'re|be) (?:fine|ok|okay|enough|allowed)(?: (?:for|with|if|too|then|by))|(?:is|are) enough|will do|go ahead and|go with|feel free|(?:happy|cleared|agreed) (?:for |us |you )*to|these days|as of|over to|i give in|it is(?=[.!]|$)",
)

/** The assistant reports that it has put one thing in the place of another. */
export const CONFIRMATION: RegExp = either(
  '改[成为用到]|换[成为用到]|替换|不再|取消|去掉',
  'instead of|rather than|no longer|in place of|(?:replac|switch|swapp|dropp)(?:ed|ing)|(?:chang|mov)(?:ed|ing) .{0,60}from',
)

/** It says that something is not so, or may not be. */
export const NEGATION: RegExp =
  /[不没无禁别勿非未免否拒避]|取消|保密|\b(?:no|not|never|none|nobody|nothing|neither|nor|without|cannot|avoid\w*|ban\w*|forbid\w*|prohibit\w*|exclud\w*|off|free|untouched|only|(?:un|in)\w+(?:ed|ble))\b|n't/

/** It limits the sentence before it. */
export const QUALIFIER: RegExp = /^(?:但|不过|除非|除了|只是|前提是|(?:but|unless|except|however|only (?:if|when))\b)/

/** It means nothing without the sentence before it. */
export const BACK_REFERENCE: RegExp =
  /^(?:→|->|它|那是|这是|那个是|(?:it|they|those|that)(?:'s|'re| is| are| must| has| have| can| should| stays?| needs?)\b)/
