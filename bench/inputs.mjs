// Made-up input that can be scaled. `seed` makes one text differ from another of its size.

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))
const lines = (count, make) => times(count, make).join('\n')
export const clock = second => new Date(Date.UTC(2026, 2, 2, 9, 0, second)).toISOString()
/** Letters, since digits would make all messages one kind. */
export const word = number => number.toString(26).replace(/\d/g, digit => 'qrstuvwxyz'[digit])

export const TEXTS = {
  json: (count, seed = 0) =>
    JSON.stringify(
      times(count, id => ({
        id,
        name: `part-${seed}-${id}`,
        price: id * 2.5,
        stock: { shelf: id % 7, inStock: id % 3 > 0 },
      })),
      null,
      2,
    ),
  log: (count, seed = 0) =>
    lines(count, n =>
      n % 97 === 50
        ? `${clock(n)} ERROR job ${word(n)} failed at /srv/jobs/${n}.js`
        : `${clock(n)} INFO served /items/${seed}/${n} status=200 in ${n % 9} ms`,
    ),
  diff: count =>
    `--- a/app.js\n+++ b/app.js\n${lines(Math.ceil(count / 9), n => `@@ -${n * 20 + 1},7 +${n * 20 + 1},7 @@\n${lines(6, k => ` const same${n}_${k} = compute(${k})`)}\n-old${n}\n+new${n}`)}\n`,
  listing: count =>
    lines(count, n => `packages/server/source/routes/orders${n >> 4}.js:${n + 1}:  const order = load(${n})`),
  table: count => `id,name,price\n${lines(count, n => `${n},part ${n},${n * 2}`)}`,
  code: (count, seed = 0) =>
    lines(
      count >> 2,
      n =>
        `export function check${seed}_${n}(value) {\n  const limit = readLimit("limit-${n}");\n  return value < limit;\n}`,
    ),
  prose: (count, seed = 0) =>
    lines(
      count,
      n => `On day ${n} of ${word(seed)} the team went through the open questions, and wrote down what it had learnt.`,
    ),
}

/** One step of a coding agent: it reads a file, runs a command, looks at a log or edits, and now and then the user speaks. */
export function agentStep(n) {
  const file_path = `src/part${n >> 3}.js`
  const [name, args, content] = [
    ['read', { file_path }, TEXTS.code(80, n)],
    ['bash', { command: `./report ${n}` }, TEXTS.prose(20, n)],
    ['bash', { command: `./logs ${n}` }, TEXTS.log(60, n)],
    ['edit', { file_path, old_string: 'limit', new_string: 'bound' }, 'Done.'],
  ][n % 4]
  const turn = [
    { role: 'assistant', content: `Part ${n} is done.` },
    { role: 'user', content: `Good. The limit for ${word(n + 999)} must never pass ${n}. Now look at the next part.` },
  ]
  return [
    ...(n % 20 === 19 ? turn : []),
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id: `call${n}`, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
    },
    { role: 'tool', tool_call_id: `call${n}`, content },
  ]
}

export const TASK = { role: 'user', content: 'Go through the parts, and mend what is broken.' }
