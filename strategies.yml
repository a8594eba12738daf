# yaml-language-server: $schema=./strategies.schema.json

# The preset that the keys below refine: recommended, density or paper.
extends: recommended

# Each line below shows its value under `recommended`. Remove the "# " to change one.

# shadow only measures; safe adds entry rewrites; balanced adds history edits.
# mode: balanced

# Without this, nothing is rewritten in any mode.
# write: true

# strict: diffs only. quality: also JSON, logs, listings and repeats. aggressive: also samples tables, code and prose.
# policy: quality

# Results of tools whose names start like this are never touched.
# protectedTools: [cairn_]

# zh or en. auto follows the conversation, and then stays.
# locale: auto

# Where originals are kept. In a workspace's file, this and the bounds below need `density-guard trust`.
# archiveDir: ~/.density/archive

# The archive has no bounds, unless you add a line such as "maxArchiveDays: 30" or "maxArchiveMb: 1024".
# A session that was used within so many hours keeps its texts whatever the bounds, and so do its relatives.
# liveHours: 24

# Replace finished turns by cards.
# surface: false

# What tokens cost, which decides when pruning pays: anthropic, openai, deepseek, none, or auto to go by the model.
# prices: auto

# The premise guard: warn, measure or off. It works in every mode.
# guard: warn

# Each strategy takes enabled, priority, tools and options. All go under one "strategies" key.
# strategies:
#   log-stats:
#     options: { head: 4, tail: 6 }
#   pruner:
#     options: { keep: 5 }
#   summarizer:
#     enabled: false
#   diff:
#     options: { context: 0 }
