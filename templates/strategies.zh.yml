# yaml-language-server: $schema=./strategies.schema.json

# 作为起点的预设，下面各项在它之上调整：recommended、density 或 paper。
extends: recommended

# 下面每一项写的都是它在 `recommended` 下的值。去掉行首的 "# " 即可修改。

# shadow 只测量；safe 会改写新结果；balanced 还会裁剪历史。
# mode: balanced

# 不开启这一项，任何模式都不会改写。
# write: true

# strict：只改写 diff。quality：还有 JSON、日志、列表和重复内容。aggressive：还会对表格、代码和文章抽样。
# policy: quality

# 名称以这些文字开头的工具，其结果一律不碰。
# protectedTools: [cairn_]

# zh 或 en。auto：给模型的文字跟随对话的语言，之后不再变；给你的文字跟随 LANG。
# locale: auto

# 原文保存在哪里。写在工作区的文件里时，这一项和下面的上限都需要先运行 `density-guard trust`。
# archiveDir: ~/.density/archive

# 归档默认没有上限，除非加上 "maxArchiveDays: 30" 或 "maxArchiveMb: 1024" 这样的一行。
# 这么多小时内用过的会话，以及与它相关的会话，不论上限如何都保留原文。
# liveHours: 24

# 把已结束的回合换成卡片。
# surface: false

# token 的价格，决定何时裁剪才划算：anthropic、openai、deepseek、none，或 auto（按模型判断）。
# prices: auto

# 前提守卫：warn、measure 或 off。它在任何模式下都工作。
# guard: warn

# 每个策略都可以设置 enabled、priority、tools 和 options。全部写在同一个 "strategies" 键下。
# strategies:
#   log-stats:
#     options: { head: 4, tail: 6 }
#   pruner:
#     options: { keep: 5 }
#   summarizer:
#     enabled: false
#   diff:
#     options: { context: 0 }
