import { describe, expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import {
  answer,
  chores,
  code,
  coldRequest,
  edit,
  read,
  requestsOf,
  results,
  step,
  testSession,
  user,
} from '../support/sessions.js'
import { numbered, times } from '../support/texts.js'

const CHAT = { format: 'chat' }
const FILE = code('cart', 40)
const write = () => step('write', { file_path: 'src/cart.ts', content: FILE }, 'Done.')
const replace = () =>
  step('edit', { file_path: 'src/cart.ts', old_string: FILE, new_string: code('till', 40) }, 'Done.')
const jobs = count => times(count, i => [...edit(`src/job${i}.ts`), answer('Done.'), user(`Next ${i}.`)]).flat()
const rawArguments = messages => messages[1].tool_calls[0].function.arguments
const stubbedIn = messages =>
  Object.entries(JSON.parse(rawArguments(messages))).flatMap(([name, text]) => (text.includes('[stub, ') ? name : []))
const stubbed = async (history, settings) => stubbedIn(await coldRequest([user('Go.'), ...history], settings))

describe('which arguments go', () => {
  test.each([
    ['the text that an edit replaced, but not what it wrote', [...replace(), ...chores(5)], ['old_string']],
    ['a written file, once the work has long moved on', [...write(), ...jobs(4), ...chores(5)], ['content']],
    [
      'a written file that was shown anew',
      [...write(), ...chores(5), ...read('src/cart.ts', code('other'))],
      ['content'],
    ],
    [
      'a script of an earlier request',
      [...step('bash', { command: FILE }, 'ok'), ...jobs(1), ...chores(5)],
      ['command'],
    ],
    ['not a written file that may be edited from memory', [...write(), ...jobs(2), ...chores(20)], []],
    ['not a script that was just run', [...step('bash', { command: FILE }, 'ok'), ...chores(8)], []],
    ['not one of the newest five calls', [...replace(), ...chores(4)], []],
    ['not those of a protected tool', [...step('cairn_edit', { old_string: FILE }, 'ok'), ...chores(9)], []],
  ])('%s', async (_, history, fields) => expect(await stubbed(history)).toEqual(fields))

  test('not those of a tool that a rule keeps out of the archive', async () => {
    expect(await stubbed([...replace(), ...chores(9)], { rules: [{ tools: ['edit'], archive: false }] })).toEqual([])
  })

  test('not those of a call that its provider has signed', async () => {
    const [call, result] = replace()
    call.tool_calls[0].extra_content = { google: { thought_signature: 'c2ln' } }
    expect(await stubbed([call, result, ...chores(9)])).toEqual([])
  })

  test('not one that a result in sight points into, and no later result points into one that went', async () => {
    const view = () =>
      read(
        'src/cart.ts',
        numbered(FILE, n => `${n}: `),
      )
    const session = await testSession({ prices: 'none' })
    const pointing = (await requestsOf(session, [user('Go.'), ...write(), ...chores(6), ...view(), ...chores(9)])).at(
      -1,
    ).messages
    expect([stubbedIn(pointing), results(pointing)[7].includes('lookUp(table, 20)')]).toEqual([[], false])

    const history = [user('Go.'), ...write(), ...jobs(4), ...chores(5), ...view()]
    const later = (await requestsOf(await testSession({ prices: 'none' }), history)).at(-1).messages
    expect([stubbedIn(later), results(later).at(-1).includes('lookUp(table, 20)')]).toEqual([['content'], true])
  })
})

describe('the stub of an argument', () => {
  test('leaves valid JSON with all else as it was spelt, at any depth, and recalls the text', async () => {
    const [call, result] = replace()
    const spelt = text =>
      `{ "id": 12345678901234567890, "edits": [ {"oldText": ${JSON.stringify(text)}, "newText": "\\u00e9"} ] }`
    call.tool_calls[0].function.arguments = spelt(FILE)
    const guard = await testGuard()
    const { messages } = await guard.session().prepare([user('Go.'), call, result, ...chores(5)], CHAT)
    const stub = JSON.parse(rawArguments(messages)).edits[0].oldText
    expect(stub).toMatch(
      /^\[density #density-\w+ · .*\] \[stub, not what you wrote; never copy it\] · Names found only here: .*cartValue0/,
    )
    expect(rawArguments(messages)).toBe(spelt(stub))
    expect(await guard.original(markerIn(stub))).toBe(FILE)
  })

  test('counts in the ledger, keeps its bytes in a fork, and is undone by a rewind', async () => {
    const guard = await testGuard()
    const [session, history] = [guard.session('s'), [user('Go.'), ...replace(), ...chores(5)]]
    const { messages } = await session.prepare(history, CHAT)
    expect((await session.snapshot()).saved).toMatchObject({
      pruneCount: 1,
      carried: expect.toSatisfy(tokens => tokens > 400),
    })
    expect((await guard.session('fork', { parent: 's' }).prepare(history, CHAT)).messages).toEqual(messages)
    expect((await session.prepare(history.slice(0, -4), CHAT)).messages).toEqual(history.slice(0, -4))
  })

  test('gives way to the text once that is forgotten', async () => {
    const open = async () => (await testGuard({ home: process.env.DENSITY_HOME })).session('s')
    const history = [user('Go.'), ...replace(), ...chores(5)]
    const marker = markerIn(rawArguments((await (await open()).prepare(history, CHAT)).messages))
    expect(cli(['forget', marker]).status).toBe(0)
    expect((await (await open()).prepare(history, CHAT)).messages).toEqual(history)
  })
})

describe('a call that holds a stub', () => {
  const withStub = async () => {
    const session = await testSession()
    const { messages } = await session.prepare([user('Go.'), ...replace(), ...chores(5)], CHAT)
    return [session, JSON.parse(rawArguments(messages)).old_string]
  }

  test.each([
    ['write', stub => ({ file_path: 'a.ts', content: `// top\n${stub}` })],
    ['MultiEdit', stub => JSON.stringify({ edits: [{ new_string: stub }] })],
    ['bash', stub => ({ command: `cat > a.ts <<EOF\n${stub}\nEOF` })],
    ['shell', stub => ({ command: `echo '${stub.replaceAll('·', '\\u00b7')}' > a.ts` })],
    ['save', stub => ({ path: 'a.ts', content: stub.replace('[stub', '[\\u5b58\\u6839') })],
    ['apply_patch', stub => `*** Add File: a.ts\n+${stub}`],
  ])('is refused for %s, with the way to the real text', async (tool, argsOf) => {
    const [session, stub] = await withStub()
    expect(await session.refusalOf({ tool, args: argsOf(stub) })).toMatch(
      new RegExp(`${markerIn(stub)}.*density_recall`),
    )
  })

  test.each([
    ['recalls it', 'density_recall', stub => ({ marker: stub })],
    ['takes it out of a file', 'edit', stub => ({ file_path: 'a.ts', old_string: stub, new_string: '' })],
    ['hands it to a subagent', 'Task', stub => ({ prompt: stub })],
    ['writes only the marker', 'write', stub => ({ file_path: 'a.md', content: markerIn(stub) })],
    [
      "writes another session's",
      'write',
      stub => ({ file_path: 'a.md', content: stub.replace(markerIn(stub), '#density-00000000') }),
    ],
  ])('runs if it %s', async (_, tool, argsOf) => {
    const [session, stub] = await withStub()
    expect(await session.refusalOf({ tool, args: argsOf(stub) })).toBeUndefined()
  })
})
