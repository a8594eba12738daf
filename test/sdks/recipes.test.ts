import { execFile } from 'node:child_process'
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { cli, ROOT } from '../support/cli.js'
import { sectionOf } from '../support/docs.js'
import { scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { serviceLog } from '../support/texts.js'

const [START, ...RECIPES] = [
  ...sectionOf('docs/library.md', 'SDKs').matchAll(/^#+ (.*)\n[\s\S]*?```js\n([\s\S]*?)```/gm),
].map(([, title, code]) => [title, code])

const AI_TOOLS = 'const myTools = { logs: tool({ inputSchema: jsonSchema(own.parameters), execute: logs }) }'
/** What each recipe leaves to its reader. */
const YOURS = {
  'OpenAI SDK': "const myTools = [{ type: 'function', function: { ...own, function: logs } }]",
  'Anthropic SDK': 'const myTools = [betaTool({ ...own, inputSchema: own.parameters, run: logs })]',
  'AI SDK': AI_TOOLS,
  'AI SDK with any provider': `${AI_TOOLS}\nconst languageModel = (await import('@ai-sdk/anthropic')).anthropic(model)`,
  LangChain: 'const myTools = [tool(logs, { ...own, schema: own.parameters })]',
  'OpenAI Agents SDK': 'const myTools = [tool({ ...own, strict: false, execute: logs })]',
}

function replyOf(path, id, [name, args] = []) {
  const [json, text] = [JSON.stringify(args), 'All is well.']
  const usage = { input_tokens: 500, output_tokens: 20 }
  if (path.includes('/messages')) {
    const content = [name ? { type: 'tool_use', id, name, input: args } : { type: 'text', text }]
    return { id, type: 'message', role: 'assistant', content, stop_reason: name ? 'tool_use' : 'end_turn', usage }
  }
  if (path.includes('/responses')) {
    const said = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }
    const item = name ? { type: 'function_call', call_id: id, name, arguments: json } : said
    return { id, object: 'response', status: 'completed', output: [{ id, status: 'completed', ...item }], usage }
  }
  const said = name
    ? { tool_calls: [{ id, type: 'function', function: { name, arguments: json } }] }
    : { content: text }
  return {
    choices: [{ index: 0, message: { role: 'assistant', ...said }, finish_reason: name ? 'tool_calls' : 'stop' }],
    usage: { prompt_tokens: 500, completion_tokens: 20 },
  }
}

test('every recipe is run', () => expect(RECIPES.map(([title]) => title)).toEqual(Object.keys(YOURS)))

test.each(RECIPES)('the recipe for %s rewrites, recalls and keeps a ledger', async (title, code) => {
  const { url, received } = await scriptedServer(({ path, raw }) => {
    const script = [
      () => ['logs', {}],
      () => ['density_recall', { marker: /#density-\w+/.exec(raw)?.[0], lines: '77' }],
    ]
    return replyOf(path, `call_${received.length}`, script[received.length - 1]?.())
  })
  const program = [
    "const [model, task] = ['claude-sonnet-4-6', 'Look at the logs.']",
    "const own = { name: 'logs', description: 'Reads the log.', parameters: { type: 'object', properties: {} } }",
    `const logs = async () => ${JSON.stringify(serviceLog(200))}`,
    YOURS[title],
    START[1],
    code,
    'console.log(JSON.stringify(answer))',
    'await guard.close()',
  ]
  const cwd = scratch({ 'agent.mjs': program.join('\n') })
  const installed = `${ROOT}.hosts/sdks/node_modules`
  mkdirSync(join(cwd, 'node_modules'))
  for (const name of readdirSync(installed)) symlinkSync(join(installed, name), join(cwd, 'node_modules', name))
  symlinkSync(ROOT, join(cwd, 'node_modules/density-guard'))
  const env = {
    DENSITY_HOME: process.env.DENSITY_HOME,
    OPENAI_BASE_URL: `${url}/v1`,
    ANTHROPIC_BASE_URL: title.startsWith('AI SDK') ? `${url}/v1` : url,
    OPENAI_API_KEY: 'test',
    ANTHROPIC_API_KEY: 'test',
    OPENAI_AGENTS_DISABLE_TRACING: '1',
    LANGSMITH_TRACING: 'false',
  }
  const { stdout } = await promisify(execFile)(process.execPath, ['agent.mjs'], { cwd, env })
  expect(stdout).toContain('All is well.')
  expect(received.map(({ raw }) => [raw.includes('[统计]'), raw.includes('77:2026-03-02T09:01:16Z')])).toEqual([
    [false, false],
    [true, false],
    [true, true],
  ])
  expect(JSON.parse(cli(['stats', 'chat-1', '--json']).out).sessions[0].epoch).toMatchObject({
    requests: 3,
    entries: 1,
    recalls: 1,
    failures: 0,
    usage: { input: 1500, output: 60 },
  })
})
