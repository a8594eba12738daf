/**
 * Everyday words that summaries swap for one another. Each line is one meaning. English words are matched as stems
 * from their start, Chinese ones anywhere.
 */
const MEANINGS = [
  '死 亡故 去世 过世 身亡 已故 逝世 丧生 遇难 殒命 dead died death decease',
  '师父 师傅 师尊 恩师',
  '爸 父亲 爹 dad father',
  '妈 母亲 mum mom mother',
  '哥哥 兄长',
  '祖父 爷爷 阿公',
  '孩子 小孩 儿童 子女 女儿 儿子 kid child',
  '瞎 失明 盲 看不见 视觉 blind',
  '哑 不能言 失语 不会说话 mute',
  '声音 听觉',
  '记忆 回忆 memory memories recollect',
  '爱情 恋爱 感情线 暧昧 romance romantic',
  '失踪 下落不明 missing vanish disappear',
  '假冒 冒充 伪装 假扮 骗',
  '内鬼 叛徒 奸细 卧底 出卖 traitor betray',
  '最多 上限 封顶 不超过 至多 以内 限流 不得超过 cap max limit ceiling exceed',
  '最少 至少 下限 不低于 不少于 起码 minimum least floor',
  '预算 花费 经费 费用 开销 成本 budget cost spend',
  '截止 期限 交付 deadline due',
  '客户 甲方 客人 顾客 client customer',
  '线上 生产环境 生产库 生产数据 prod',
  '删除 删掉 移除 去掉 剔除 剔掉 排除 delete remove strip exclude',
  '保存 存储 保留 留存 keep kept retain preserv',
  '恢复 复原 回复 不可逆 restor recover revers',
  'dependenc librar package',
  'american u.s',
  'british uk',
  'review sign-off approv',
]

const CHINESE: (readonly [string, string])[] = []
const ENGLISH: (readonly [string, string])[] = []
for (const [index, line] of MEANINGS.entries()) {
  for (const word of line.split(' ')) (/^[a-z]/.test(word) ? ENGLISH : CHINESE).push([word, `=${index}`])
}

export function meaningsIn(text: string, words: readonly string[]): string[] {
  const chinese = /[\u4e00-\u9fff]/.test(text) ? CHINESE.filter(([word]) => text.includes(word)) : []
  const english = ENGLISH.filter(([stem]) =>
    words.some(word => word.startsWith(stem) && word.length <= stem.length + 4),
  )
  return [...chinese, ...english].map(([, meaning]) => meaning)
}
