// The page docs/reference.md, from the policy's schema.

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

const table = lines => ['| Key | Values | Default | Meaning |', '|---|---|---|---|', ...lines].join('\n')

export function referencePage(schema, defaults, strategies) {
  const { strategies: _, sinks, ...keys } = schema.properties
  const byName = schema.definitions.strategies
  const sections = strategies.map(({ name, phase, priority, policy = 'quality', enabled = true }) => {
    const options = rows(byName.properties[name].properties.options.properties)
    const facts = `Phase \`${phase}\`, priority ${priority}, from \`policy: ${policy}\`${enabled ? '' : ', off until enabled'}.`
    return `### ${name}\n\n${facts}${options.length > 0 ? `\n\n${table(options)}` : ''}`
  })
  return `${[
    '# Policy reference',
    '<!-- Made from the schema by `npm run generate`. -->',
    'Every key of `strategies.yml`. The defaults are those without a preset; see [Configuration](configuration.md).',
    table(rows(keys, defaults)),
    '## strategies.NAME',
    table(rows(byName.additionalProperties.properties)),
    '## sinks.NAME',
    table(rows(sinks.additionalProperties.properties)),
    '## The built-in strategies and their options',
    ...sections,
  ].join('\n\n')}\n`
}
