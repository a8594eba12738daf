// How people say things, in Simplified Chinese and English. Each pattern is tried on a sentence after `fold`.

const either = (chinese: string, english: string): RegExp => new RegExp(`${chinese}|\\b(?:${english})\\b`)

/** A rule or a prohibition. */
export const RULE = either(
  '必须|不许|不准|不能|不得|不允许|不可以|禁止|严禁|(?<![分特区级类性告识个])别(?![的人处说急笑问管客]|$)|不会|分不清|不要(?!了|啦|紧)|不写|莫要|切勿|一律|一概|只能|只有|只用|只认|只许|只准|最多|最少|至少|至多|上限|封顶|不超过|[都就也还]得|得(?:是|用|留|有|先|在|把|按|让|给|走|写)|务必|千万|永远|从不|绝不|任何|为准|统一|碰不得|不得了|定死|底线|红线|以内|以上|以下|之前|必需',
  "must|never|always|only|do not|don't|doesn't|can't|cannot|won't|mustn't|shouldn't|should|ha(?:s|ve) to|needs? to|needs|not allowed|no one|nobody|nothing|none|at (?:the very )?(?:most|least)|no more than|maximum|minimum|max|limit(?:ed)?|cap(?:ped)?|required?|forbid\\w*|banned|reject\\w*|refuses?|insists?|off limits|non-negotiable|deadline|budget|stays?",
)

/** The words for a rule that are seldom anything else. */
export const FIRM_RULE = either(
  '必须|不许|不准|不能|不得|不允许|禁止|严禁|切勿|一律|一概|只能|只许|最多|至少|上限|封顶|不超过|都得|都别|就别|都不|务必|千万|永远|绝不|任何|为准|从头到尾|规矩',
  'must|never|only|cannot|ha(?:s|ve) to|not allowed|no more than|at (?:most|least)|forbid\\w*|under any|anywhere',
)

/** It only says that something is coming, or where to read it. */
export const ANNOUNCEMENT = either(
  '[几两][个件点条句](?:事|东西)?[^,]{0,10}[。!]?$|有个(?:事|背景|小?本|文件|想法)[^,]{0,6}[。!]?$|文件[夹里]|备忘|\\.(?:md|txt)|倒给你|先说[下一]|又来|开坑|有点乱',
  '(?:a )?(?:couple of|few|two|three) (?:more )?(?:things|points|notes)|\\w+\\.(?:md|txt)|some (?:context|background)',
)

/** It tells what happened once. */
export const PAST = either(
  '已经|已[修改发写完]|当年|年轻时|以前|之前|那天|那会|上[周个次回]|去年|结果|后来|然后|[写看试吃见做去用]过|一直',
  'was|were|had|did|went|got|took|found|sent|said|last (?:time|week|year)|ago|already|once',
)

/** The speaker flags it as something to keep in mind. */
export const FLAG = either(
  '记住|记一下|记着|记好|记得|别忘|注意|留点神|提醒|设定|规矩|规定|规则|背景|前提|原则|说好|定了|定的|对了|哦对|还有|另外|顺便说|有个|有一点|补充|其实|以后|今后|往后|从头到尾|全程|始终|全书|整本|整个',
  'remember|bear in mind|keep in mind|note|important|by the way|btw|one more|one thing|the thing|also|oh and|context|rule|for the record|fyi|from now on|going forward|throughout|whole|actually|secretly|decided|agreed',
)

/** It holds in general, or says that something is not so. */
export const GENERAL = either(
  '每[一个天次年月周晚位人条章页分]?|所有|全部|全都|都|一直|天生|从来|[用过看听尝吃走认做碰照买动写进出开说记信]不[了到出见得懂清起上来]|没有|不会|不含|不是|不用|不[吃喝带上放收做支]|无法|没法|过敏|怕',
  "every\\w*|each|all|any\\w*|per|no|not|isn't|aren't|hasn't|without|allergic|afraid|hates?",
)

/** It states how things are. */
export const STATE = either(
  '是|叫|有|在|属于|住|死|靠|算|归|要|得|用|按|等于',
  "is|are|was|were|has|have|means|called|named|uses?|runs?|lives?|costs?|wants?|gives?|goes|comes?|it's|she's|he's|they're|we're|it'll|will",
)

export const NUMBER = /(?<![a-z\d])\d/

export const QUESTION =
  /\?["”)]*$|[吗呢么][。.!]?$|(?:行不行|好不好|是不是|要不要|怎么样|什么意思|哪个|咋)|^(?:what|how|why|which|can you|can we|could you|would you|is there|are there)\b/

/** A task for now, which is done or summarised by the time of a compaction. */
export const REQUEST = either(
  '帮我|帮忙|(?<!别)给我|[插添加要补]一段|先别|先不|麻烦你|请你|你(?:先|再|来|给|帮|看|把|写|读|查|算|跑|试|接着|顺手|瞅|翻|打开|继续)|顺手|顺便[帮把给写]|先(?:来|写|看|把|做|给)|来[个一段]|写[个一段两几]|起[个几三]|看[看下一]|读[一下读]|试试|试写|算[下一算]|列[个一出]|接着|继续|下一步|等下|然后给',
  "(?:can|could|would|will) you|give me|show me|tell me|help me|have a (?:look|read|go)|take a look|let's (?:try|do|start|see|go|move|get)|let me|i'd like (?:to|you)|i want you|go ahead|next|carry on|^(?:(?:ok|okay|now|then|and|also|please|so|just|yes|first),? )*(?:please|write|draft|read|run|check|look|try|add|fix|create|update|implement|commit|push|open|list|show|find|send|start|do|explain|review|put|pull|sketch|continue|test|investigate|merge|rebase)",
)

/** A change to a draft. */
export const REVISION = either(
  '改[二三四五六七八九十]|改成|改为|改一下|改改|换成|换掉|换个|删掉|删了|去掉|砍|那句|这句|那段|这段|这版|太长|有点长|短点|用第[一二三四五]',
  '^(?:(?:ok|and|also|but|just|please),? )*(?:make (?:it|the|that|her|him)|change|cut|swap|rename|shorten|replace|lose|trim|tweak|move|remove|delete|revert)|that line|th(?:at|is) (?:bit|sentence|paragraph|version)|the (?:first|second|third|last) one',
)

/** The speaker's own day, mood or manners. */
export const SMALL_TALK = either(
  '哈哈|居然|下雨|天气|年轻时|我还没|需要的自取|嘿嘿|笑死|累死|困死|饿|谢谢|谢啦|辛苦|晚安|早啊|回来了|外卖|快递|咖啡|奶茶|吃个饭|吃饭|午饭|食堂|遛狗|我家(?:猫|狗)|下楼|歇会|头疼|嗓子|眼都|眼睛|我(?:刚|先去|去|这会|今天|昨天|昨晚|这两天|一会|待会|马上|得去|要去)|昨天|昨晚|刚才|刚刚|一下午|上次|上回|差点|微信|抽屉|祝|欢迎|感谢|惠顾|抱歉|仓促',
  "thanks?|thank you|cheers|sorry|apolog\\w+|ha(?:ha)+|lol|ugh|hello|hi|morning|coffee|lunch|dinner|tea|dentist|standup|the (?:cat|dog|kettle)|my (?:cat|dog|head|eyes)|yesterday|last night|this (?:morning|afternoon)|brb|back in|i'm (?:back|off|going|tired|on a|finally|still)|i've (?:got|just|been)|i'll|i just|i (?:was|wrote|lost|spent|had)|regards|welcome|right now",
)

/** Praise or blame for what the assistant just wrote. */
export const VERDICT =
  /^(?:这[个段版样句]?|那[个段句]?|嗯|哦|啊)?(?:挺|很|真|太|都|就)?(?:好|不错|可以|行|对味|喜欢|棒|妙|成)|我喜欢|\b(?:lovely|perfect|great|nice|good|brilliant|love|fine|better|works)\b/

export const HEDGE = either(
  '还没(?:想|定|编)|再想想|再说|也许|可能|大概|说不定|要不|或者|不确定|候选|待定|随便|好像|感觉|怀疑|本来|原先|原来|以为',
  'maybe|perhaps|might|not sure|i think|i guess|i wonder\\w*|i feel|probably|tbd|seems?|used to|originally',
)

export const WITHDRAWAL = either(
  '不要了|不要啦|不考虑了|不用了|不算了|不做了|不写了|不加了|当我没说|收回|取消|撤了|撤掉|撤回|算了|作废(?!的)|拉倒|不作数|不算数|废掉|放弃|划掉',
  'scrap|scratch|ignore|forget (?:about|that|the|what|it)|never ?mind|drop (?:that|the|it)|take (?:that|it) back|on second thoughts?|changed my mind|no longer|disregard|cancel\\w*|ditch|strike|is off|withdraw\\w*',
)

export const PROPOSAL = either(
  '建议|提议|要不(?!要)|不如|不妨|想法|点子|主意|我想让|我打算|我倾向|可以(?:让|把|不|设|定|考虑|用|给|放)|干脆|怎么样|如何',
  "suggest\\w*|propos\\w+|recommend\\w*|what if|what about|how about|we could|you could|i'd|shall (?:i|we)|a thought|an idea|one option|could",
)

export const FIRM_PROPOSAL = either(
  '我建议|我提议|要不就|不如',
  'i suggest|my suggestion|i recommend|i propose|what if',
)

export const ACCEPTANCE = either(
  '^(?:好|行|可以|嗯|对|成|同意|没问题|ok)|就这么|就这样|就照|就按|就用|就他|就她|就它|照你|按你|听你|依你|采用|采纳|要了|这个好|定了|同意|好主意',
  "^(?:yes|yep|yeah|ok|okay|sure|agreed|good|great|perfect|fine|deal|sold)|go with|do (?:that|it)|let's do|sounds good|good (?:idea|call)|we're having|love (?:it|that)|yes|perfect|agreed|works for me",
)

export const REFUSAL = either('不要|不用|不行|不好|算了|别|免了|拉倒|不必|不加', "no|not|don't|skip|nah|rather not")

/** What machines print, and people paste. */
export const PASTED =
  /[{}|\\]|=>|:=|\w\(.*\)[;:]?$|^\W*[$>#❯➜]|\.\w{1,4}:\d+|\d\d:\d\d:\d\d|\b[0-9a-f]{12,}\b|https?:|^\W*(?:error|warning|fail)\b|[─│┌└├]|\S {3,}\S|^[a-z]+ing .*[^.!?]$|^={3}|^\w+: cannot |(?:\/[\w.-]+){5}/
