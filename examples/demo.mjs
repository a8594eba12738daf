// `npm start`: shows what the model would get of each sample, asks an original one question, and says what to run next.
import { readdirSync, readFileSync } from 'node:fs'
import { createGuard } from 'density-guard'

const samples = new URL('samples/', import.meta.url)
const { LC_ALL, LC_MESSAGES, LANG } = process.env
const locale = (LC_ALL || LC_MESSAGES || LANG)?.startsWith('zh') ? 'zh' : 'en'
const say = (en, zh) => ({ en, zh })[locale]
const guard = await createGuard({ settings: { extends: 'recommended', locale }, configFile: false, storage: 'memory' })
const session = guard.session()

for (const name of readdirSync(samples).sort()) {
  const { text, decision } = await session.compress({
    tool: 'bash',
    text: readFileSync(new URL(name, samples), 'utf8'),
  })
  const outcome = decision.type === 'result-passed' ? decision.reason : `${decision.tokensAfter} (${decision.strategy})`
  const size = say(`about ${decision.tokens} tokens`, `约 ${decision.tokens} token`)
  console.log(`━━ ${name}: ${size} → ${outcome}\n\n${text}\n`)

  if (decision.content === 'log') {
    const answer = await session.recall({ marker: text.split('\n')[0], pattern: 'slow query' })
    const asks = say(`The model asks the original of ${name} for`, `模型在 ${name} 的原文里查找`)
    console.log(`━━ ${asks} "slow query"\n\n${answer.text}\n`)
  }
}
await guard.close()

console.log(`━━ ${say('Next, run one of these here:', '接下来，在这个目录里运行其中一条：')}

npx density-guard install claude-code   # ${say('set it up in your agent: also dsh, gptme, pi or opencode', '装进你的 agent：也可以是 dsh、gptme、pi 或 opencode')}
npx density-guard run -- codex          # ${say('start Codex with it', '带着它启动 Codex')}
npx density-guard compress FILE         # ${say('try a tool result of your own', '试试你自己的工具结果')}`)
