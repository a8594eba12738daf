export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]
export const median = values => quantile(values, 0.5)

/** Milliseconds. */
export async function timed(work) {
  const started = performance.now()
  await work()
  return performance.now() - started
}

export function printTable(title, header, rows) {
  const cell = value => (typeof value === 'number' ? String(Number(value.toPrecision(3))) : value)
  const lines = [header, header.map(() => '---'), ...rows].map(row => `| ${row.map(cell).join(' | ')} |`)
  console.log(`\n${title}\n\n${lines.join('\n')}`)
}
