import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { bash, claudeCode, lastResult, toolNames } from '../support/claude-code.js'
import { BIN, ROOT } from '../support/cli.js'
import { sse } from '../support/proxy.js'
import { markerIn } from '../support/responses-model.js'
import { scriptedServer } from '../support/server.js'
import { serviceLog } from '../support/texts.js'

const CLAUDE = `${ROOT}.hosts/claude-code/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`
const RECALL = 'mcp__density_run__density_recall'
const LEFT_OUT = 'served /items/77 '

function reply(model, call) {
  const usage = { input_tokens: 100, output_tokens: 1 }
  const [content_block, delta] = call
    ? [
        { type: 'tool_use', id: `toolu_${randomUUID()}`, name: call.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: 'Done.' },
      ]
  return sse([
    {
      type: 'message_start',
      message: { id: randomUUID(), type: 'message', role: 'assistant', model, content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ])
}

test('through run, Claude Code keeps its tool search, and recalls with the one tool that it has from the start', async () => {
  const requests = []
  const steps = [
    () => bash('cat service.log'),
    request => ({ name: RECALL, input: { marker: markerIn(lastResult(request)), pattern: LEFT_OUT } }),
  ]
  const model = await scriptedServer(({ path, body }, response) => {
    if (!path.startsWith('/v1/messages?')) return void response.writeHead(404).end()
    const step = steps[requests.push(body) - 1]
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(reply(body.model, step?.(body)))
  })
  // The plugin is installed too, and must stand back.
  const { workspace, home } = claudeCode({ 'service.log': serviceLog(300) })
  const [settings, given] = [
    join(home, '.claude/settings.json'),
    JSON.stringify({ env: { ANTHROPIC_BASE_URL: model.url } }),
  ]
  writeFileSync(settings, given)
  const env = {
    ...{
      PATH: process.env.PATH,
      HOME: home,
      TMPDIR: join(home, 'tmp'),
      SHELL: '/bin/bash',
      ANTHROPIC_API_KEY: 'dummy',
    },
    ...{ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1' },
    // The scripted server tunnels nothing, so nothing can leave loopback.
    ...{ HTTPS_PROXY: model.url, NO_PROXY: '127.0.0.1' },
  }
  const args = [BIN, 'run', '--', CLAUDE, '-p', 'Why did it fail?', '--allowedTools', 'Bash']
  const running = promisify(execFile)(process.execPath, args, { cwd: workspace, env })
  running.child.stdin.end()
  const { stdout, stderr } = await running

  const [first, second, third] = requests
  expect(toolNames(first)).toContain('ToolSearch')
  expect(
    first.tools
      .filter(({ name }) => name.endsWith('density_recall'))
      .map(({ name, defer_loading }) => [name, defer_loading]),
  ).toEqual([[RECALL, undefined]])
  expect(lastResult(second)).not.toContain(LEFT_OUT)
  expect(lastResult(third)).toContain(LEFT_OUT)
  expect(stdout).toBe('Done.\n')
  expect(stderr).toMatch(
    /^density-guard: [\w ]+ input tokens.*rewrites 1, prunes 0, recalls 1, failures 0 · .* window is not known\n$/m,
  )
  expect(readFileSync(settings, 'utf8')).toBe(given)
})
