import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { checkContext } from '../../src/core/gate/hunks.js'
import { defineStrategy, expand } from '../../src/index.js'
import { compress, markerIn, testGuard } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import { linesOf, records, recordsJson, serviceLog, sourceCode, unifiedDiff } from '../support/texts.js'

const sent = async (command, ...parts) => (await compress(parts.join('\n'), { tool: 'bash', args: { command } })).text
const LOG = serviceLog(200, { 100: 'ERROR cannot open /srv/stock.db' })
const BUILD = linesOf(100, i => `[${i + 1}/100] Compiling module${i}.c`)
const PYTEST = [
  '=========== test session starts ===========',
  linesOf(80, i => `tests/test_cart.py::test_bulk[${i}] PASSED   [${String(i + 20).padStart(3)}%]`),
  '=========== 80 passed in 0.12s ===========',
].join('\n')
const changesIn = text => text.split('\n').filter(line => /^[-+]/.test(line))

describe('each part gets the strategy that it would get alone, under one marker', () => {
  test.each([
    ['before', [LOG, unifiedDiff()]],
    ['around', [LOG, unifiedDiff(), LOG]],
  ])('a log %s a diff loses its routine lines, and the diff only its context', async (_, parts) => {
    const text = await sent('./run.sh; git diff', ...parts)
    expect(changesIn(text)).toEqual(changesIn(unifiedDiff()))
    expect([text.includes('unchanged2_1'), text.includes('stock.db'), text.match(/#density-/g).length]).toEqual([
      false,
      true,
      1,
    ])
    expect(text).toContain('of lines 1-200 only')
  })

  test('a file stays as it is written, and the test run after it is shortened', async () => {
    const text = await sent('cat cart.py && pytest -v', sourceCode(4), PYTEST)
    expect(text).toContain(sourceCode(4))
    expect(text).not.toContain('test_bulk[40]')
  })

  test('JSON among other lines becomes a table, and expand restores all of it', async () => {
    const text = await sent('echo start; ./orders --json; echo ok', 'start', recordsJson(), 'ok')
    expect(text).toContain('table of 30 rows')
    const [start, json, ok] = expand(text).split('\n')
    expect([start, JSON.parse(json), ok]).toEqual(['start', records(), 'ok'])
  })

  test.each([
    ['a label', `${recordsJson()}\n[stderr]\n${LOG}\n[exit code: 1]`],
    ['fences', `Ran command: \`./run.sh\`\n\n\`\`\`stdout\n${recordsJson()}\n\`\`\`\n\n\`\`\`stderr\n${LOG}\n\`\`\`\n`],
  ])('standard output and standard error, parted by %s, are both shortened', async (_, original) => {
    const text = await sent('./run.sh', original)
    expect(text).toMatch(/table of 30 rows.*stderr.*\[统计\] 200 lines/s)
  })

  test.each([
    ['after other output', `${recordsJson()}\n[stderr]\n${LOG}`],
    ['in a JSON string', JSON.stringify({ chunk_id: 'a1', exit_code: 1, output: LOG })],
  ])('the range of a gap %s recalls the lines that it hides', async (_, original) => {
    const session = (await testGuard()).session()
    const { text } = await session.compress({ tool: 'bash', text: original })
    const page = await session.recall({ marker: markerIn(text), lines: /\[… (\d+-\d+)\]/.exec(text)[1] })
    expect(page.text.split('\n')[1].replace(/^\d+:/, '')).toBe(LOG.split('\n').find(line => !text.includes(line)))
  })

  test('output in a JSON string is shortened inside it, and stays valid JSON', async () => {
    const text = await sent('./run.sh', JSON.stringify({ output: LOG, metadata: { exit_code: 1 } }))
    expect(JSON.parse(text)).toEqual({
      output: await sent('./run.sh', LOG).then(alone => expect.stringContaining(alone.replace(/^.*\n/, ''))),
      metadata: { exit_code: 1 },
    })
  })
})

describe('a file that the agent may edit reaches it as written', () => {
  test.each([
    'cat orders.json',
    'cat < data/orders.json',
    '/bin/cat "my orders.json" | head -500',
    'git -C shop --no-pager show HEAD:orders.json',
    'git cat-file -p main:orders.json',
    'jq . orders.json',
    'cat orders.json | python3 -m json.tool',
    "awk 'NR<=400' orders.json",
    "sed '1,400!d' orders.json",
    '(cd data && cat orders.json)',
    'for f in *.json; do cat "$f"; done',
    'ls *.json | xargs cat',
    'find . -name orders.json -exec cat {} \\;',
    'docker exec shop cat /app/orders.json',
    "ssh box 'cd shop; cat orders.json'",
    'cat /tmp/checkout/orders.json',
    'cd x && \\\n cat orders.json',
    "# Let's look\nsed -n '1,400p' orders.json",
    'cat orders.json |\n head -400 | cut -c1-200',
    'x=$((1<<3))\ncat orders.json | jq',
    'sudo -u app git show HEAD:orders.json',
    'docker exec shop jq . orders.json',
    'Get-Content orders.json | Select-Object -First 400',
    'echo "$(cat orders.json)"',
    'uv run python -m json.tool orders.json',
  ])('printed by %s', async command => {
    expect(await sent(command, recordsJson())).toBe(recordsJson())
  })

  test.each([
    'cat /tmp/orders.json',
    'curl -s api/orders | jq .',
    'jq ".[]" orders.json',
    "echo 'cat a.json' > run.sh; ./orders",
  ])('but the output of %s is no such file', async command => {
    expect(await sent(command, recordsJson())).toContain('table of 30 rows')
  })

  test.each([
    ['cat Dockerfile && docker build .', [linesOf(12, i => `COPY part${i} /srv/part${i}`), BUILD]],
    ['cat fixture.py; git diff', ['PATCH = """', unifiedDiff(), '"""']],
    ['cat report.md && pytest', [sourceCode(2), PYTEST]],
  ])('where the text does not prove its end, as in %s', async (command, parts) => {
    expect(await sent(command, ...parts)).toBe(parts.join('\n'))
  })
})

test.each(['grep INFO app.log', 'journalctl -u shop | rg served | tail -300', 'psql -c "select line from audit"'])(
  'every row that the agent picked with %s stays',
  async command => {
    const text = await sent(command, LOG)
    expect(text === LOG ? text : expand(text)).toBe(LOG)
  },
)

describe("a host's cut is not taken for the whole", () => {
  test.each(['... omitted 4000 lines ...', '[4000 lines omitted]', '…2600 tokens truncated…'])(
    '%s stays in sight',
    async notice => {
      const text = await sent('./run.sh', LOG.split('\n').with(60, notice).join('\n'))
      expect(text).toContain(notice)
      expect(text).toContain('(this part only)')
    },
  )

  test('whatever lines a strategy keeps', async () => {
    const first = defineStrategy({
      name: 'first',
      phase: 'entry',
      priority: 999,
      propose: () => ({ kind: 'excerpt', keep: [0] }),
    })
    const session = (await testGuard({ strategies: [first] })).session()
    const { text } = await session.compress({
      text: serviceLog().split('\n').with(60, '[4000 lines omitted]').join('\n'),
    })
    expect(text).toContain('[… 2-60]\n[4000 lines omitted]\n[… 62-120]')
  })

  test('nor is a preview', async () => {
    const preview = `<persisted-output>\nOutput too large (90KB). Full output saved to: /tmp/out.txt\n\nPreview (first 2KB):\n${LOG}\n...\n</persisted-output>`
    expect(await sent('./run.sh', preview)).toContain('(this part only)')
  })
})

test("a line of the tool's that reads like a gap or a count is marked as the tool's", async () => {
  const lines = LOG.split('\n').with(0, '[… 2-90]').with(100, '2026-03-02T09:01:40Z ERROR disk full [×500]')
  expect((await sent('./run.sh', ...lines)).match(/^.*\[sic\]$/gm)).toEqual([
    `${lines[0]} [sic]`,
    `${lines[100]} [sic]`,
  ])
})

describe('with real git', () => {
  function changedRepository() {
    const folder = scratch()
    const sh = command => execFileSync('bash', ['-c', command], { cwd: folder, encoding: 'utf8' })
    const write = value => {
      for (const name of ['a', 'b', 'c'])
        writeFileSync(
          join(folder, `${name}.js`),
          `${linesOf(100, i => `    const ${name}${i} = setting('${name}.${i}', ${i % 12 === 5 ? value : 0})`)}\n`,
        )
    }
    write(1)
    sh(
      'git init -q && git add . && git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm start',
    )
    write(2)
    return sh
  }

  test('a word diff keeps every change', async () => {
    const text = changedRepository()('git diff --word-diff')
    expect(await sent('git diff --word-diff', text)).toBe(text)
  })

  test.each([51, 52, 53, 54, 55, 56, 57, 58])(
    'the rows of git status after head -%i are never counted as unchanged lines',
    async count => {
      const command = `git diff | head -${count}; git status --short`
      const original = changedRepository()(command)
      for (const known of [command, ''])
        expect(await sent(known, original)).toMatch(/\[3\].* M a\.js\n M b\.js\n M c\.js/s)
    },
  )

  test.each([
    'for f in a b c; do echo "--- $f ---"; git diff $f.js; done',
    'git diff; printf "\\n--- status ---\\n"; git status -s',
    'git diff --color=always',
    'git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qam next; git format-patch -1 --stdout',
  ])('the gate and the strategy agree on %s', async command => {
    const { decision } = await compress(changedRepository()(command), { tool: 'bash', args: { command } })
    expect(decision).toMatchObject({ strategy: 'diff', attempts: [] })
  })

  test('a diff that the host cut keeps the broken hunks whole, and the others lose their context', async () => {
    const lines = changedRepository()('git diff').split('\n').toSpliced(33, 90, '... (output truncated) ...')
    const text = await sent('git diff', ...lines)
    expect(changesIn(text)).toEqual(changesIn(lines.join('\n')))
    expect(text).toContain(lines.slice(31, 36).join('\n'))
    expect(text.length).toBeLessThan(lines.join('\n').length * 0.6)
  })
})

test.each([
  ['outside a hunk', ['notes', ' indented'], 1],
  ['in a hunk without a change', ['@@ -1,2 +1,2 @@', ' a [-1-]{+2+}', ' b'], 1],
  ['in a hunk that other output runs on from', ['@@ -1,2 +1,2 @@', '-a', '+b', ' M a.js', ' M b.js'], 3],
  ['in a hunk that is cut short', ['@@ -1,5 +1,5 @@', ' a', '-b', '+c', 'done'], 1],
  ['that changed', ['@@ -1,2 +1,2 @@', ' a', '-b', '+c'], 2],
])('the gate itself refuses to count a line %s as unchanged', (_, lines, hidden) => {
  expect(() => checkContext(lines, [hidden])).toThrow('a counted gap')
})

test('a stored rewrite of several parts keeps its meaning', () => {
  const stored = [
    '[density #density-1a2b3c4d · original 99B]',
    '[parts/1 +4: any legend]',
    'start',
    '[lines/1, next 4 lines: any legend]',
    '   8\ta',
    '\tb',
    '10→c',
    '11→',
    '[json/1, next 1 lines: any legend]',
    '{"ok":1.10}',
    'end',
  ]
  expect(expand(stored.join('\n'))).toBe('start\n   8\ta\n   9\t\tb\n  10\tc\n  11\t\n{"ok":1.10}\nend')
})
