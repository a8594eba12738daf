// `npm start`: compresses each sample, shows what the model would get, and asks an original one question.
import { readdirSync, readFileSync } from 'node:fs'
import { createGuard } from 'density-guard'

const samples = new URL('samples/', import.meta.url)
const guard = await createGuard({ settings: { extends: 'recommended' }, configFile: false, storage: 'memory' })
const session = guard.session()

for (const name of readdirSync(samples).sort()) {
  const { text, decision } = await session.compress({
    tool: 'bash',
    text: readFileSync(new URL(name, samples), 'utf8'),
  })
  const outcome =
    decision.type === 'result-passed' ? decision.reason : `${decision.tokensAfter} by ${decision.strategy}`
  console.log(`━━ ${name}: about ${decision.tokens} tokens → ${outcome}\n\n${text}\n`)

  if (decision.content === 'log') {
    const answer = await session.recall({ marker: text.split('\n')[0], pattern: 'slow query' })
    console.log(`━━ The model asks the original of ${name} for "slow query"\n\n${answer.text}\n`)
  }
}
await guard.close()
console.log('Try a file of your own: npx density-guard compress FILE')
