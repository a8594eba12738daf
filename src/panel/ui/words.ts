export type Language = 'en' | 'zh'

const WORDS = {
  title: ['Density', '密度'],
  close: ['Close', '关闭'],
  session: ['Session', '会话'],
  loading: ['Loading…', '加载中…'],
  empty: ['Nothing yet. Figures appear with the first request.', '暂无数据，第一次请求后即可看到。'],
  unreachable: ['The figures cannot be fetched just now', '暂时无法获取数据'],
  shadow: ['Only measuring: nothing is rewritten.', '当前仅测量，不改写任何内容。'],
  switchOn: [
    'To switch on, set this in strategies.yml or in the plugin’s config:',
    '如需开启，请在 strategies.yml 或插件配置中设置：',
  ],
  capacity: ['Capacity', '容量'],
  capacityOf: ['of {0} tokens', '共 {0} token'],
  windowUnknown: ['tokens, window unknown', 'token，窗口大小未知'],
  reported: ['by the provider’s count', '供应商统计'],
  estimated: ['estimated', '估算'],
  pressure: ['Pressure', '压力'],
  pressureOf: ['of the compaction line, {0}', '原生压缩线 {0}'],
  triggerUnknown: ['the host named no compaction line', '宿主未提供压缩线'],
  net: ['Net savings', '净节省'],
  netOf: ['tokens {0} · bill {1} · estimated', 'token {0} · 费用 {1} · 估算'],
  wouldBill: ['bill {0} · estimated', '费用 {0} · 估算'],
  wouldSave: ['Would have saved', '开启后可节省'],
  anchors: ['Anchors', '锚点'],
  anchorsOf: ['{0} of {1} premises kept', '{1} 条前提保留了 {0} 条'],
  noAnchors: ['no premise checked yet', '尚未检查前提'],
  mirror: ['Mirror', '镜像'],
  mirrorOf: ['of {0} raw tokens are sent', '原始 {0} token 中实际发送'],
  mirrorOn: ['files in {0}', '文件位于 {0}'],
  mirrorOff: ['set mirror: true to keep both as files', '设置 mirror: true 可存为文件'],
  premisesLost: ['premises lost: {0}', '丢失的前提：{0}'],
  compactions: ['Native compactions', '原生压缩'],
  compactionsOf: ['last at {0} tokens of messages', '最近一次在消息达 {0} token 时'],
  recalls: ['{0} recalls · {1} failures', '取回 {0} 次 · 故障 {1} 次'],
  chart: ['Context size by step', '各步骤的上下文大小'],
  raw: ['without Density', '未处理'],
  sent: ['sent', '实际发送'],
  pruned: ['prune', '裁剪'],
  compacted: ['compaction', '压缩'],
  decisions: ['Decisions', '决策'],
  showSmall: ['show small results', '显示短结果'],
  original: ['Original', '原文'],
  rewrite: ['What the model sees', '模型看到的'],
  noText: ['Nothing stands in its place.', '没有替代文本。'],
  gone: ['This text is no longer in the archive.', '归档中已没有这段文本。'],
  cut: [
    'Only the start is shown. density-guard recall --all gives all of it.',
    '仅显示开头；density-guard recall --all 可取回全文。',
  ],
  windows: ['Window ledger', '窗口账本'],
  windowColumns: ['Model|Window|Requests|Rewrites|Prunes|Net saved|Peak', '模型|窗口|请求|改写|裁剪|净节省|峰值'],
  rewritten: ['rewritten', '已改写'],
  measured: ['measured', '仅测量'],
  passed: ['skipped', '跳过'],
  stub: ['pruned', '已裁剪'],
  removal: ['removed', '已移除'],
  card: ['card', '卡片'],
  summary: ['summary', '摘要'],
  warning: ['warning', '前提告警'],
  failure: ['failure', '故障'],
  measuredWhy: [
    'Writing is off, so the model got the original and no text was stored.',
    '改写未开启：模型收到的是原文，也没有保存任何文本。',
  ],
} as const

export type Word = keyof typeof WORDS
export type Translate = ((word: Word, ...values: (string | number)[]) => string) & { readonly language: Language }

export function translator(language: Language): Translate {
  const translate = (word: Word, ...values: (string | number)[]): string =>
    WORDS[word][language === 'zh' ? 1 : 0].replace(/\{(\d)\}/g, (_, index: string) => String(values[Number(index)]))
  return Object.assign(translate, { language })
}

export function tokens(count: number): string {
  return new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 }).format(count).replace('K', 'k')
}

export function share(ratio: number | null): string {
  return ratio === null ? '–' : `${Math.round(ratio * 100)}%`
}
