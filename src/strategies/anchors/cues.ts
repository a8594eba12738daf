import { either } from '../../core/kit.js'

// How people say things, in Simplified Chinese and English. Each pattern is tried on a sentence after `fold`.

/** A rule or a prohibition. */
export const RULE = either(
  '必须|不许|不准|不能|(?<![舍怪巴恨记认懂])不得|不允许|不可以|禁止|严禁|(?<![分特区级类性告识个])别(?![的人处说急笑问管客]|$)|不会|分不清|不要(?!了|啦|紧)|不写|莫要|切勿|一律|一概|只能|只有|只用|只认|只许|只准|最多|最少|至少|至多|上限|封顶|不超过|[都就也还]得|(?<![记觉懂显值写说做])得(?:是|用|留|有|先|在|把|按|让|给|走|写)|务必|千万|永远|从不|绝不|任何|为准|统一|碰不得|不得了|定死|底线|红线|限[重高购量制]|为限|视为|以内|以上|以下|之前|必需',
  "must|(?<!i )(?:never|always)|only|do not|don't|doesn't|can't|cannot|won't|mustn't|shouldn't|should|ha(?:s|ve) to|needs? to|needs|not allowed|no one|nobody|nothing|none|at (?:the very )?(?:most|least)|no more than|maximum|minimum|max|limit(?:ed)?|cap(?:ped)?|required?|forbid\\w*|banned|reject\\w*|refuses?|insists?|off limits|non-negotiable|deadline|budget|stays?",
)

/** The words for a rule that are seldom anything else. */
export const FIRM_RULE = either(
  '必须|不许|不准|(?<!能)不能|(?<![舍怪巴恨记认懂])不得|不允许|禁止|严禁|切勿|一律|一概|只能|只许|最多|至少|上限|封顶|不超过|都得|都别|就别|都不(?!知道|记得|催|会|敢|用)|务必|千万|永远|绝不|任何|为准|从头到尾|规矩|过敏',
  "must|(?<!i )never|(?<!the )only|cannot|(?<!n't |not )ha(?:s|ve) to|not allowed|no more than|at (?:most|least)(?= )|minimum|maximum|allerg\\w+|forbid\\w*|under any",
)

/** A standing order, said as one: it opens a clause. */
export const BAN =
  /(?:^|[,:;] ?|\b(?:and|but|please|so) )(?:never|always|do not|don't(?! (?:know|think|worry|ask|mind|care|bother|see|understand))|under no|stop \w+ing|avoid)\b|(?:不许|不准|禁止|严禁|切勿|千万别|千万不|绝不|绝对不|永远不|从来不|从不|一律|一概|全书|全程|从头到尾|从现在起|以后都)/

/** It gives someone's name, place or fate, which takes few words. */
export const NAMING = either(
  '姓|管.{1,3}叫|称呼|名?叫[做作「“]|名叫|暗号|口令|代号|[是用] ?[「“]|[在是] \\S+/|→|已(?:被|经?[死故])|死[在于]|去世|失踪',
  '(?:is|be) (?:called|named)|lives in|died|is dead',
)

/** It is about the speaker or the listener, and not about the work. */
export const PERSONAL = /我(?!们)|你|您|\b(?:i|me|my|your?)\b/

/** The speaker tells of their own doings, and not of what they want. */
export const OWN_DOINGS =
  /我(?:[刚先去这看想觉说也就都还才把那记]|现在|自己|今天)|\bi(?:'ve|'m|'ll)?\b(?! (?:want|need|prefer|mean|hate|don't want|only|never want|am allergic))/

export const CASUAL = /[吧啊呢哈啦呗嘛咯哦](?:[,。! ]|$)|了[。!]?$|!/

/** It points at a part of the draft in hand. */
export const AT_HAND = either(
  '第[一二三四五六七八九十\\d]+[个条段句行题步]|[这那](?:段|句|版|条|行|场|俩)|最后一[句段]|上面|下面|这里|那里',
  '(?:step|line|item|point) \\d+|th(?:at|is) (?:one|bit|line)|(?:take|turn|put|leave|cut) (?:that|those|it|them|both)',
)

/** It only says that something is coming, or where to read it. */
export const ANNOUNCEMENT = either(
  '[几两][个件点条句](?:事|东西)?[^,]{0,10}[。!]?$|有个(?:事|背景|小?本|文件|想法)[^,]{0,6}[。!]?$|文件[夹里]|备忘|\\.(?:md|txt)|倒给你|先说[下一]|又来|开坑|有点乱',
  '(?:a )?(?:couple of|few|two|three) (?:more )?(?:things|points|notes)|\\w+\\.(?:md|txt)|some (?:context|background)',
)

/** It tells what happened once. */
export const PAST = either(
  '已经|已[修改发写完]|当年|年轻时|以前|之前|那天|那会|上[周个次回]|去年|结果|后来|然后|[写看试吃见做去用]过|了[个一两几三四五半根]|今天|刚',
  'was|were|had|did|has gone|went|got|took|found|sent|said|last (?:time|week|year)|ago|already|once|finished',
)

/** The speaker flags it as something to keep in mind. */
export const FLAG = either(
  '记住|记一下|记着|记好|记得|别忘|注意|留点神|提醒|设定|规矩|规定|规则|背景|前提|原则|说好|定了|定的|对了|哦对|还有|另外|顺便说|有个|有一点|补充|其实|以后|今后|往后|从头到尾|全程|始终|全书|整本|整个',
  'remember|bear in mind|keep in mind|note|important|by the way|btw|one more|one thing|the thing|also|oh and|context|rule|for the record|fyi|from now on|going forward|throughout|whole|actually|secretly|decided|agreed',
)

/** It holds in general, or says that something is not so. */
export const GENERAL = either(
  '每[一个天次年月周晚位人条章页分]?|所有|全部|全都|都|一直|天生|从来|[用过看听尝吃走认做碰照买动写进出开说记信分]不[了到出见得懂清起上来去]|没有|不会|不含|不是|不用|不[吃喝带上放收做支]|无法|没法|过敏|怕',
  "every\\w*|each|all|any\\w*|per|no|not|isn't|aren't|hasn't|without|allergic|afraid|hates?",
)

/** It states how things are. */
export const STATE = either(
  '是|叫|有|在|被|属于|住|死|靠|算|归|要|得|用|按|等于',
  "is|are|was|were|has|have|means|called|named|uses?|runs?|lives?|costs?|wants?|gives?|goes|comes?|it's|she's|he's|they're|we're|it'll|will",
)

/** An amount or a value, and not a place in a draft. Numerals are digits by now. */
export const NUMBER = /(?<![a-z\d.第]|(?:step|line|page|item|point|section) |^)\d/

export const QUESTION =
  /\?["”)]*$|[吗呢么][。.!]?$|(?:你觉得|会不会|行不行|好不好|是不是|要不要|怎么样|什么意思|哪个|咋)|^(?:(?:what|how|why|which)(?! (?:i|we|matters)\b)|can you|can we|could you|would you|is there|are there)\b/

/** A task for now, which is done or summarised by the time of a compaction. */
export const REQUEST = either(
  '帮我|帮忙|(?<![别念讲送留])给我(?!们)|[插添加要补]一段|先别|先不|麻烦你|请你|你(?:先|再|来|去|给|帮|看|把|写|读|查|算|跑|试|接着|顺手|瞅|翻|打开|继续)|顺手|顺便[帮把给写]|先(?:来|写|看|把|做|给)|来[个一段]|写[个一段两几]|起[个几三]|看[看下一]|读[一下读]|试试|试写|算[下一算]|列[个一出]|接着|继续|下一步|等下|然后给|你(?:想|让|改|看|估|数|说)|(?:^|[, ])(?:再|先|然后)?(?:往下|[写接列改查跑](?![^,]{0,8}的?时候))',
  "(?:can|could|would|will) you|give me|show me|tell me|help me|have a (?:look|read|go)|take a look|let's (?:try|do|start|see|go|move|get)|let me|i'd like (?:to|you)|i want you|go ahead|next|carry on|^(?:(?:ok|okay|now|then|and|also|please|so|just|yes|first),? )*(?:please|write|draft|generate|turn|take|swap|redo|work out|give|read|run|check|look|try|add|fix|create|update|implement|commit|push|open|list|show|find|send|start|do(?! not)|explain|review|put|pull|sketch|continue|test|investigate|merge|rebase)",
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

export const BARE_ACCEPTANCE =
  /^(?:[\s,.!。]|好的?|行|可以|嗯|成|同意|就这[么样][办定吧]?|就?[照按听]你说?的|吧|ok(?:ay)?|yes|yep|yeah|sure|fine|agreed|go with that|do (?:that|it)|let's|sounds good|then){1,12}$/

export const ASKS_ADVICE = either(
  '办法|怎么[办弄搞处定]|咋[办弄整]|建议|你觉得|你看呢|想法|主意|点子|方案|哪[个种]好|合适|有啥|有没有|有什么|怎么[写安设做]',
  'what (?:would|do) you|what should|how (?:should|would|do)|should (?:i|we)|any (?:ideas?|thoughts|suggestions?)|suggest|recommend|which',
)

/** It gives the reason for something, as people do for what they want kept to. */
export const REASON = either(
  '因为|所以|不然|否则|免得|以免|省得|才行|就够|要求',
  "because|since|otherwise|or else|so (?:that|we|it|if|no)|that's (?:why|what|how)",
)

/** The sentence reads out someone else's text. */
export const READ_OUT = either(
  '(?:上面|文章|帖子|网上|书上)[写说]|跳出|弹出',
  '(?:it|article|website|site|page|listing|blog|review|post|email|sign) says|read you|popped up',
)

/** What follows is someone else's text, or a draft. */
export const PASTE_AHEAD = either(
  '贴(?![进到在着])|原样|转[给发]|你看看|瞅瞅|发了这|你顺一下|给你看|看一段|写了[几一]|起了个头|[是写说]这样|这么[写说]的|如下|润润|报[这错]',
  "past(?:e|ed|ing)|here(?:'s| is| are) (?!(?:the |my |our |some )?(?:\\w+ )?(?:rules|constraints|requirements|deal|plan))|forward\\w*|(?:says?|said|wrote|got|this|these)[^.]{0,40}(?=:$)|draft",
)

export const REFUSAL = either('不要|不用|不行|不好|算了|别|免了|拉倒|不必|不加', "no|not|don't|skip|nah|rather not")

/** What machines print, and people paste. */
export const PASTED =
  /[{}|\\]|=>|:=|\w\(.*\)[;:]?$|^\W*[$>#❯➜]|\.\w{1,4}:\d+|\d\d:\d\d:\d\d|\b[0-9a-f]{12,}\b|https?:|^\W*(?:error|warn(?:ing)?|fail|fatal|caused by)\b|^\/\/|\w(?:exception|error):|[a-z]\.[a-z]+\.\w+\.[a-z]|\d{6} \w+ \d{6}|\d \d+ -?\d|[─│┌└├]|\S {3,}\S|^[a-z]+ing .*[^.!?]$|^={3}|^["“]\w+["”](?:: |,$)|^\w+: cannot |(?:\/[\w.-]+){5}/
