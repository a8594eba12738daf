const PRINTER = /^(?:sudo\s+)?(?:cat|bat|nl|head|tail|less|more|type|Get-Content|sed\s+-n|git\s+show(?=\s+\S*:))\s/

/** The files that a shell command prints as they are, in whole or in part. */
export function filesPrintedBy(command: string): string[] {
  return command.split(/&&|\|\||[;\n]/).flatMap(pipeline => {
    const stages = pipeline.split('|').map(stage => `${stage.trim().replace(/\s2>\S+/, '')} `)
    if (!stages.every(stage => PRINTER.test(stage)) || /[<>]/.test(stages.join(''))) return []
    const words = (stages[0] as string).replace(PRINTER, '').match(/"[^"]*"|'[^']*'|\S+/g) ?? []
    return words.map(word => word.replace(/^["']|["']$/g, '')).filter(word => !/^(?:-|\+?[\d,$]+p?$)/.test(word))
  })
}
