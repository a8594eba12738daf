/** The Chinese for each description of a command, argument or option, by its English. A test holds that none is missing. */
export const DESCRIPTIONS: Readonly<Record<string, string>> = {
  'Compresses the tool results of LLM agents without losing answers.':
    '缩短 LLM agent 读到的工具结果，同时保住其中的答案。',
  'output the version number': '显示版本号',
  'display help for command': '显示命令的帮助',

  // Shared
  'the policy file (default: strategies.yml here, else in the home folder)':
    '配置文件（默认：当前目录的 strategies.yml，没有则用数据目录里的）',
  '"files", or a postgres:// URL': '存在哪里："files"，或 postgres:// URL',
  'a value of the policy, by its dotted key; may be repeated': '设置一个配置项，多级的键用点连接；可多次使用',
  'the language of the output': '输出的语言',
  'the preset to start from': '以哪个预设为基础',
  'how much a rewrite may lose': '改写可以省略多少内容',
  'print the report as JSON': '以 JSON 输出报告',
  'files or folders': '文件或目录',
  'files or folders (default: standard input)': '文件或目录（默认：标准输入）',
  'what tokens cost (default: by the recorded model)': 'token 的价格（默认：按记录中的模型）',
  'keep each request under this size (default: as recorded)': '每次请求不超过这个大小（默认：按记录）',
  'write the report as a page with charts (default: standard output)': '把报告写成带图表的网页（默认：标准输出）',
  'the port; 0 picks a free one': '端口；0 表示任选一个空闲端口',
  'only say what would go': '只列出将删除的内容，不真的删除',
  'replace an existing file': '覆盖已有的文件',

  // compress, recall, expand
  'print what the model would get for a tool result, and archive the original':
    '输出一条工具结果交给模型时的样子，并归档原文',
  'the tool result (default: standard input)': '工具结果（默认：标准输入）',
  'the tool that produced it; with a reading tool, the file counts as the one read':
    '产生它的工具；如果是读文件的工具，就把该文件当作读到的文件',
  'the model that would read it, for the rules': '将读到它的模型，用于匹配规则',
  'the conversation that it belongs to, for repeats and the ledger': '它所属的会话，用于识别重复和记入账本',
  "the call's id: in one session, the same id and text get the same answer":
    '调用的 id：同一会话中，id 和文本相同，结果就相同',
  "the call's arguments, which tell a file that will be edited from data": '调用的参数，用来区分待编辑的文件和数据',
  'print a page of the original behind a marker, or search all originals': '按标记取回一页原文，或检索全部原文',
  'such as density-1a2b3c4d, or "all" with --query or --pattern':
    '如 density-1a2b3c4d；或 "all"，配合 --query 或 --pattern',
  'print every byte and nothing else': '原样输出全部字节，不加任何内容',
  'lines and ranges, such as 120-160 or 7-14,16-20': '行号和范围，如 120-160 或 7-14,16-20',
  'text to look for, literally and in any case': '要查找的文字，按字面匹配，不区分大小写',
  'a regular expression to look for, in any case': '要查找的正则表达式，不区分大小写',
  'lines to show on each side of a match': '每处匹配的前后各显示几行',
  'print only the number of matches': '只输出匹配的数量',
  '"tail" starts at the end': '"tail" 表示从末尾开始',
  'the nextCursor of the page before': '上一页给出的 nextCursor',
  'the size of a page, 256 to 8192': '每页的大小，256 到 8192',
  'with "all": search this session, its ancestors and its subagents (default: every session)':
    '配合 "all"：只检索该会话及其上级会话和子 agent（默认：所有会话）',
  'decode a lossless rewrite from its text alone': '只凭文本本身还原一次无损改写',
  'the rewrite (default: standard input)': '改写后的文本（默认：标准输入）',

  // measure, explain, replay, compare, tune, strategies
  'report what the policy would make of each file in a folder; stores nothing':
    '报告当前配置会怎样处理目录中的每个文件；不保存任何内容',
  'saved tool results, or one file': '存放工具结果的目录，或单个文件',
  'the tool that produced them': '产生这些结果的工具',
  'tell a session step by step, or show what each strategy makes of one tool result; stores nothing':
    '逐步讲解一个会话，或显示各策略怎样处理一条工具结果；不保存任何内容',
  'a transcript, the id of a stored session, or a tool result (default: standard input)':
    '会话记录、已存会话的 id，或一条工具结果（默认：标准输入）',
  'take the input for a result of this tool': '把输入当作这个工具的结果',
  'the model that would read it': '将读到它的模型',
  'print each rewrite whole': '完整输出每种改写',
  'report what the policy would have made of recorded sessions; stores nothing':
    '回放会话记录，报告当前配置的效果；不保存任何内容',
  'write each request as a line of JSON': '把每次请求写成一行 JSON',
  "feed the policy's own sinks with the replay's events": '把回放的事件交给配置中自定义的 sink',
  'replay recorded sessions under two policies, side by side; stores nothing':
    '用两份配置回放会话记录，并排比较；不保存任何内容',
  'a policy file, or a preset: recommended, density, paper': '配置文件，或预设：recommended、density、paper',
  another: '另一份配置文件或预设',
  'print both reports as JSON': '以 JSON 输出两份报告',
  'search the options for the lowest bill on recorded sessions, and write the policy that wins':
    '在会话记录上寻找账单最低的参数，并写出胜出的配置',
  'what to bring down': '要降低什么',
  'the most steps that may miss something they used': '缺少所需内容的步骤最多占百分之几',
  'the most policies to try': '最多尝试几份配置',
  'where to write (default: strategies.yml, or strategies.tuned.yml beside the policy in force)':
    '写到哪里（默认：strategies.yml；已有配置文件时，写到它旁边的 strategies.tuned.yml）',
  'write the winner even if it fails a test (default: to strategies.tuned.yml)':
    '胜出的配置即使没通过检验也写出（默认：写到 strategies.tuned.yml）',
  'print the policy in force, the order of the strategies, and where each value came from':
    '显示生效的配置、各策略的顺序，以及每个值的来源',
  'apply the rules for this tool': '应用针对这个工具的规则',
  'apply the rules for this model': '应用针对这个模型的规则',

  // check, anchor
  'name the premises that a summary lost, and with --json give the notice; stores nothing':
    '列出摘要丢失的前提，加 --json 还会给出提示全文；不保存任何内容',
  'a transcript (default: standard input)': '会话记录（默认：标准输入）',
  "the summary (default: the transcript's own last compaction)": '摘要（默认：记录中最后一次压缩的摘要）',
  'a list of anchors, in place of the usual ones': '用这份锚点清单代替平时的清单',
  'keep the list of premises that must survive a compaction, and see what a session carries':
    '管理压缩后必须保住的前提（锚点清单），查看会话正在携带的句子',
  "the anchor, or a carried line's number or words": '锚点的内容，或所携带句子的编号或其中几个字',
  "this workspace's list alone (default: add to the default list, and see both)":
    '只用工作区清单（默认：添加到默认清单，查看时两份都看）',
  'for carried, drop and pin (default: the newest session that carries words)':
    '用于 carried、drop 和 pin（默认：最近一个有携带内容的会话）',

  // stats, rebuild, gc, forget, export, import
  'report what each session has saved, newest first': '报告每个会话节省了多少，最新的在前',
  'one session, shown window by window': '只看一个会话，逐个窗口显示',
  'make the ledgers and metrics again from the event store': '用已存的事件重建账本和指标',
  'one session (default: all)': '一个会话（默认：全部）',
  'remove old sessions and their texts, until the store is within an age and a size':
    '删除旧会话及其文本，直到存储不超过给定的期限和大小',
  'remove what has not been used for so long (default: maxArchiveDays, or 30 without bounds)':
    '删除这么多天没用过的内容（默认：maxArchiveDays；未设上限时为 30）',
  'then remove the oldest, until the rest fits (default: maxArchiveMb, or 1024 without bounds)':
    '再从最旧的删起，直到不超过这个大小（默认：maxArchiveMb；未设上限时为 1024）',
  'spare what was used within this time, whatever the quota (default: liveHours)':
    '这么多小时内用过的内容一律保留，即使超出配额（默认：liveHours）',
  'erase a marker, a session, or all that matches a pattern, for good':
    '永久抹除一个标记、一个会话，或匹配某个正则表达式的全部文本',
  'such as density-1a2b3c4d': '如 density-1a2b3c4d',
  'a session, as `stats` or a client of the proxy names it': '会话，用 `stats` 列出的或代理服务器的客户端给的名字',
  'every text that it matches, in any case': '抹除与它匹配的每份文本，不区分大小写',
  'write sessions, with the texts that they cite, as JSON Lines': '把会话连同它们引用的文本导出为 JSON Lines',
  'their ids (default: all)': '会话的 id（默认：全部）',
  'a new file that only you can read (default: standard output)': '写入一个只有你能读的新文件（默认：标准输出）',
  'add the sessions of an export to the store': '把导出的会话加入存储',
  'the export (default: standard input)': '导出的文件（默认：标准输入）',

  // init, new-strategy, new-sink, trust, install, uninstall, doctor
  'write a commented strategies.yml that switches the recommended policy on':
    '生成带注释的 strategies.yml，启用推荐配置',
  'write it in the home folder, for every workspace that has no file of its own':
    '写到数据目录，用于所有没有自己配置文件的工作区',
  'write a working strategy and its test, and add it to strategies.yml':
    '生成一个可运行的策略及其测试，并加入 strategies.yml',
  'write a working sink and its test, and add it to strategies.yml':
    '生成一个可运行的 sink 及其测试，并加入 strategies.yml',
  'lower-case letters, digits and hyphens': '名字，由小写字母、数字和连字符组成',
  'when it runs': '在哪个阶段运行',
  "let a workspace's policy file load code, and reach outside the workspace":
    '信任工作区：允许它的配置文件加载代码、访问工作区之外的位置',
  'the workspace': '工作区',
  'withdraw the trust': '撤销信任',
  'set the plugin up in a host, with the recommended policy': '把插件装进宿主，使用推荐配置',
  'take the plugin out of a host; what it archived stays': '从宿主中卸载插件；已归档的内容保留',
  'the agent; Codex needs no plugin, but `density-guard run -- codex`':
    '宿主；Codex 不用装插件，请用 `density-guard run -- codex`',
  "DSH's profile (default: web)": 'DSH 的 profile（默认：web）',
  'for gptme: one workspace (default: this one), and not all of the user':
    '用于 gptme：只针对一个工作区（默认：当前目录），而不是该用户的全部工作区',
  'check each installed host with a sample, and name the fix for what does not work':
    '用样例验证每个已安装的宿主，有问题会给出修复方法',
  'print the findings as JSON': '以 JSON 输出检查结果',

  // run, proxy, mcp, bridge, claude-code-hook, dashboard, repair-session
  'run Codex or Claude Code once through the proxy, with the recall tool':
    '通过代理服务器运行一次 Codex 或 Claude Code，并提供取回工具',
  'codex or claude, and its arguments': 'codex 或 claude，以及它的参数',
  "the provider's base URL (default: the one that the client is set to)":
    '模型服务的 base URL（默认：客户端设置的那个）',
  "the model's (default for Codex: as it knows it)": '模型的上下文窗口（Codex 默认用它自己知道的值）',
  'compress the requests of any agent that can change its base URL':
    '启动代理服务器，为任何能改 base URL 的 agent 缩短请求',
  "the provider; each request's path is appended to it": '模型服务的地址；每次请求的路径接在它后面',
  'the address to listen on; any but loopback needs DENSITY_PROXY_TOKEN':
    '监听的地址；回环以外的地址需要 DENSITY_PROXY_TOKEN',
  "a header that holds a caller's key, if the proxy does not know it":
    '存放调用方密钥的请求头，用于代理服务器不认得的名字',
  'the largest request': '请求大小的上限',
  "the model's, so that pruning can forestall a compaction": '模型的上下文窗口，以便赶在压缩之前裁剪',
  'how long requests may take to finish at a shutdown': '关闭时最多等多久，让未完成的请求结束',
  'serve density_recall and premise_anchor over MCP, on standard input and output':
    '在标准输入输出上以 MCP 提供 density_recall 和 premise_anchor',
  'serve a host in JSON lines on standard input and output, as the gptme plugin uses it':
    '在标准输入输出上以 JSON Lines 为宿主服务，gptme 插件用的就是它',
  "serve Claude Code's plugin in JSON lines on standard input and output":
    '在标准输入输出上以 JSON Lines 为 Claude Code 插件服务',
  'serve the panel on this machine, for the sessions of any host': '在本机启动面板，查看所有宿主的会话',
  'mend a DSH log whose messages lack ids, keeping a backup; stop DSH first':
    '修复消息缺少 id 的 DSH 日志，并保留备份；请先停止 DSH',
  'session.jsonl.zstd or session.jsonl': '日志文件：session.jsonl.zstd 或 session.jsonl',
}
