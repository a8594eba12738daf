import { describe, expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { prose, recordsJson } from '../support/texts.js'

describe("compress in someone's own hook", () => {
  const compress = (input, ...flags) => cli(['compress', ...flags], { input })

  test('a session gets repeats and one ledger, and a call that is asked again gets the same answer', () => {
    const text = prose(8)
    const call = (session, id) => compress(text, '--tool', 'bash', '--session', session, '--call-id', id).out
    expect([call('a', '1'), call('a', '1'), call('b', '2')]).toEqual([text, text, text])
    expect(call('a', '2')).toContain('the previous bash')
    expect(JSON.parse(cli(['stats', 'a', '--json']).out).sessions[0].saved.entryCount).toBe(1)
  })

  test('the arguments protect a file that will be edited', () => {
    const text = recordsJson()
    const read = path => compress(text, '--tool', 'read', '--args', JSON.stringify({ path })).out
    expect(read('package.json')).toBe(text)
    expect(compress(text, '--tool', 'read').out).toContain('#density-')
  })

  test.each([
    [['--args', '{path: 1}'], 'must be a JSON object'],
    [['--args', '[]'], 'must be a JSON object'],
    [['--session', ''], 'from 1 to 500 characters'],
    [['--call-id', '1'], '--call-id needs --session'],
  ])('%j is refused with its cause', (flags, cause) => {
    expect(compress('text', ...flags)).toMatchObject({ status: 2, out: '', err: expect.stringContaining(cause) })
  })
})
