// The page docs/reference.md, from the settings' schema and the types.
import { fieldSections } from './fields.mjs'

const cell = text => String(text ?? '').replaceAll('|', '\\|')
const code = value => (value === undefined ? '' : `\`${JSON.stringify(value).replaceAll('"', '')}\``.replace('``', ''))

function valuesOf(schema) {
  if (schema.else) return `${valuesOf(schema.else)}, or the keys below`
  if (schema.enum) return schema.enum.map(code).join(', ')
  const name = { boolean: 'true or false', integer: 'whole number', string: 'text', array: 'list' }[schema.type]
  const from = schema.minimum === undefined ? '' : ` from ${schema.minimum}`
  return `${name ?? (schema.type === 'number' ? 'number' : 'keys')}${from}${schema.maximum ? ` to ${schema.maximum}` : ''}`
}

function rows(properties, defaults = {}, prefix = '') {
  return Object.entries(properties).flatMap(([key, schema]) => {
    const row = [code(prefix + key), valuesOf(schema), code(schema.default ?? defaults[key]), schema.description]
    const inner = (schema.then ?? schema.items ?? schema).properties ?? {}
    return [`| ${row.map(cell).join(' | ')} |`, ...rows(inner, {}, `${prefix}${key}${schema.items ? '[]' : ''}.`)]
  })
}

const COLUMNS = ['Values', 'Default', 'Meaning']
const table = (lines, heads = ['Key', ...COLUMNS]) =>
  [`| ${heads.join(' | ')} |`, `|${'---|'.repeat(heads.length)}`, ...lines].join('\n')

function strategyRow({ name, phase, priority, policy = 'quality', enabled = true }) {
  return `| ${[code(name), phase, priority, code(policy) + (enabled ? '' : ', once enabled')].join(' | ')} |`
}

export function referencePage(schema, defaults, strategies) {
  const { strategies: _, sinks, ...keys } = schema.properties
  const byName = schema.definitions.strategies
  const optionsOf = ({ name }) =>
    rows(byName.properties[name].properties.options.properties).map(row => `| ${code(name)} ${row}`)
  return `${[
    '# Reference',
    '<!-- Made from the schema and the types by `npm run generate`. -->',
    'Every [setting](#settings) and [built-in strategy](#built-in-strategies), and the [fields](#fields-of-entry-strategies) and [events](#events) that your own strategies and sinks get.',
    '## Settings',
    'These are the keys of `strategies.yml`. The defaults are those without a [preset](configuration.md#presets).',
    table([
      ...rows(keys, defaults),
      ...rows(byName.additionalProperties.properties, {}, 'strategies.NAME.'),
      ...rows(sinks.additionalProperties.properties, {}, 'sinks.NAME.'),
    ]),
    '## Built-in strategies',
    table(strategies.map(strategyRow), ['Strategy', 'Phase', 'Priority', 'Runs from `policy`']),
    'Their options go under `strategies.NAME.options`.',
    table(strategies.flatMap(optionsOf), ['Strategy', 'Option', ...COLUMNS]),
    ...fieldSections(),
  ].join('\n\n')}\n`
}
