import fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  answer,
  chores,
  code,
  coldRequest,
  isStub,
  output,
  read,
  requestsOf,
  results,
  step,
  testSession,
  user,
} from '../support/sessions.js'
import { numbered, recordsJson, serviceLog, unifiedDiff } from '../support/texts.js'

const FILE = code('cart', 90)
const changed = (text, line, to = '  return changed') =>
  text
    .split('\n')
    .with(line - 1, to)
    .join('\n')
const view = (text, from = 1) => numbered(text, n => `${String(n).padStart(6)}→`, from)
const bash = (command, text) => step('bash', { command }, text)
const sentFor = async (steps, settings = {}) =>
  results(await coldRequest([user('Go.'), ...steps.flat()], { mode: 'safe', ...settings }))
const belowMarker = text => text.split('\n').slice(1)

test('a file that is read again after an edit shows what changed, and names the call and lines of the rest', async () => {
  const [, again] = await sentFor([
    read('cart.js', view(FILE)),
    read('cart.js', view(changed(FILE, 42, '  one\n  two'))),
  ])
  expect(belowMarker(again)).toEqual([
    '[= lines 1-41: as lines 1-41 of the previous read `cart.js`]',
    '    42→  one',
    '    43→  two',
    '[= lines 44-91: as lines 43-90 of the source just named]',
  ])
})

test('lines that were deleted between two reads are counted', async () => {
  const [, again] = await sentFor([
    read('a.js', view(FILE)),
    read('a.js', view(FILE.split('\n').toSpliced(40, 2).join('\n'))),
  ])
  expect(again).toContain(
    '[= lines 41-88: as lines 43-90 of the source just named (without the 2 line(s) before these)]',
  )
})

test('a pointer into text without numbers quotes its first and last line', async () => {
  const lines = output('job', 60).split('\n')
  const [, second] = await sentFor([
    bash('report 1', lines.slice(0, 40).join('\n')),
    bash('report 2', lines.slice(20).join('\n')),
  ])
  expect(belowMarker(second)).toEqual([
    '[= 20 lines: as in the previous bash `report 1`, from «job says that row 20 of the rep…» (21 down) to «job says that row 39 of the rep…»]',
    ...lines.slice(40),
  ])
})

test('the echo of an edit points at what the call wrote, and never at what it replaced', async () => {
  const [fresh, old] = [code('fresh', 20), code('old', 20)]
  const [echo] = await sentFor([
    step('edit', { file_path: 'a.js', old_string: old, new_string: fresh }, `${fresh}\n${old}`),
  ])
  expect(echo).toContain('[= 20 lines: as in "new_string" of this call')
  expect(echo).toContain(old)
})

test('lines that a window skips are not called missing', async () => {
  const lines = numbered(FILE, n => `${String(n).padStart(6)}\t`).split('\n')
  const [, parts] = await sentFor([
    bash('cat -n a.js', lines.join('\n')),
    bash("cat -n a.js | sed '31,45d'", lines.toSpliced(30, 15).join('\n')),
  ])
  expect(parts).toContain('[= lines 46-90: as lines 46-90 of the source just named]')
})

test('no pointer says "previous" of a call that is made again beside its own', async () => {
  const [other, again] = [bash('cat b.js', changed(FILE, 30)), bash('cat a.js', code('new'))]
  const both = { ...other[0], tool_calls: [...other[0].tool_calls, ...again[0].tool_calls] }
  expect((await sentFor([bash('cat a.js', FILE), [both, other[1], again[1]]]))[1]).toBe(changed(FILE, 30))
})

test('a pointer never leads to another pointer', async () => {
  const versions = [FILE, changed(FILE, 30), changed(changed(FILE, 30), 60)]
  const [first, , third] = await sentFor(versions.map(text => read('cart.js', view(text))))
  const targets = third.match(/(?<=of the ).*(?=\]$)/gm)
  expect(targets).toEqual([
    `read \`cart.js\` marked ${/#density-\w+/.exec(first)[0]}`,
    'source just named',
    'source just named',
  ])
})

test('lines that an excerpt left out are not pointed to', async () => {
  const log = serviceLog(200)
  const [, file] = await sentFor([
    bash('./run.sh', log),
    bash('cat notes.md', log.split('\n').slice(50, 90).join('\n')),
  ])
  expect(file).not.toContain('[= ')
})

test('a file is not replaced by a pointer to a table of the same text', async () => {
  const sent = await sentFor([bash('curl -s api/orders', recordsJson()), read('orders.json', recordsJson())])
  expect(sent[0]).toContain('table of')
  expect(sent[1]).toBe(recordsJson())
})

test('a patch file shows the context that the same diff lost', async () => {
  const [diff, file] = await sentFor([bash('git diff', unifiedDiff()), bash('cat fix.patch', unifiedDiff())])
  expect(diff).not.toContain('unchanged2_1')
  expect(file).toContain('unchanged2_1')
})

test('after a revert, the pointer says which of the two earlier reads it means', async () => {
  const sent = await sentFor([FILE, changed(FILE, 30), FILE].map(text => bash('cat cart.js', text)))
  expect(belowMarker(sent[2])).toEqual(['[identical to the result of bash `cat cart.js` (2 such calls back)]'])
})

test('without the history, a pointer counts back over the results of its tool', async () => {
  const session = await testSession()
  let last
  for (const text of [FILE, changed(FILE, 30), FILE]) last = await session.compress({ tool: 'bash', text })
  expect(belowMarker(last.text)).toEqual(['[identical to the result of bash (2 such calls back)]'])
})

test('when the host drops or changes the target, the lines come back', async () => {
  const [first, second] = [bash('cat cart.js', FILE), bash('cat cart.js', changed(FILE, 30))]
  const cleared = [first[0], { ...first[1], content: '[Old tool result content cleared]' }]
  for (const rest of [[], cleared]) {
    const session = await testSession()
    const send = async history =>
      results((await session.prepare([user('Go.'), ...history], { format: 'chat' })).messages).at(-1)
    expect(await send([...first, ...second])).toContain('[= ')
    expect(await send([...rest, ...second])).toBe(changed(FILE, 30))
  }
})

test('a result that may not be stored is not named in one that is', async () => {
  const steps = [step('vault', { command: 'show hunter2' }, FILE), bash('cat cart.js', changed(FILE, 30))]
  expect((await sentFor(steps, { rules: [{ tools: ['vault'], archive: false }] }))[1]).toBe(changed(FILE, 30))
})

test('a text with a line that reads like a pointer gets none', async () => {
  const text = changed(FILE, 30, '[= lines 1-9: as lines 1-9 of the source just named]')
  expect((await sentFor([bash('cat a.js', FILE), bash('cat a.js', text)]))[1]).toBe(text)
})

/** Follows the pointers of a numbered view as a reader would, by their words alone. */
function linesOfView(sent, index, paths) {
  const lines = new Map()
  let [number, source] = [0, undefined]
  const follow = where => {
    if (where.startsWith('the source just named')) return source
    const [, path] = /`(.*)`/.exec(where)
    const earlier = [...sent.keys()].filter(at => at < index && paths[at] === path)
    const marker = /#density-\w+/.exec(where)?.[0]
    const at = marker
      ? earlier.find(each => sent[each].startsWith(`[density ${marker}`))
      : earlier.at(-(/\((\d+) such/.exec(where)?.[1] ?? 1))
    return linesOfView(sent, at, paths).shown
  }
  const shown = new Map()
  for (const line of sent[index].split('\n').filter(each => !/^\[(?:density|most|lines\/1)/.test(each))) {
    const whole = /^\[identical to the result of (.*)\]$/.exec(line)
    if (whole) return { lines: follow(whole[1]), shown }
    const pointer = /^\[= lines (\d+)-(\d+): as lines (\d+)-\d+ of (.*)\]$/.exec(line)
    if (pointer) {
      source = follow(pointer[4])
      for (let at = +pointer[1]; at <= +pointer[2]; at++) lines.set(at, source.get(at - pointer[1] + +pointer[3]))
      continue
    }
    number = Number(/^ *(\d+)→/.exec(line)?.[1] ?? number + 1)
    for (const map of [lines, shown]) map.set(number, line.replace(/^ *\d+→/, ''))
  }
  return { lines, shown }
}

test('in every request of a pruned session, each view that is not a stub can be put together from what is in sight', async () => {
  const move = fc.record({
    path: fc.constantFrom('a.js', 'b.js'),
    line: fc.integer({ min: 1, max: 90 }),
    from: fc.nat(40),
    edits: fc.boolean(),
  })
  let [pointers, stubs] = [0, 0]
  const property = fc.asyncProperty(fc.array(move, { minLength: 12, maxLength: 18 }), async moves => {
    const files = { 'a.js': code('a', 90), 'b.js': code('b', 90) }
    const truths = moves.map(({ path, line, from, edits }, nth) => {
      if (edits) files[path] = changed(files[path], line, `  step(${nth})\n  again(${nth})`)
      return files[path].split('\n').slice(from, from + 50)
    })
    const history = [
      user('Go.'),
      ...moves.flatMap(({ path, from }, nth) => read(path, view(truths[nth].join('\n'), from + 1))),
    ]
    const session = await testSession({ strategies: { pruner: { options: { timing: 'sliding', keep: 2 } } } })
    for (const { messages } of await requestsOf(session, history)) {
      const sent = results(messages)
      for (const [index, text] of sent.entries()) {
        if (isStub(text)) stubs++
        else
          expect([
            ...linesOfView(
              sent,
              index,
              moves.map(({ path }) => path),
            ).lines.values(),
          ]).toEqual(truths[index])
        if (text.includes('[= ')) pointers++
      }
    }
  })
  await fc.assert(property, { numRuns: 15 })
  expect(Math.min(pointers, stubs)).toBeGreaterThan(100)
})

test('a call whose argument a pointer needs is not folded into a card', async () => {
  const turn = steps => [...steps, ...chores(2), answer('Done.'), user('Next.')]
  const history = [
    user('Go.'),
    ...turn(step('write', { file_path: 'a.js', content: FILE }, 'Done.')),
    ...bash('cat a.js', FILE),
  ]
  const sent = JSON.stringify(await coldRequest(history, { surface: true }))
  expect(sent).toContain('of the previous write')
  expect(sent).toContain('lookUp(table, 50)')
})
