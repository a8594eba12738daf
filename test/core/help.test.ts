import { readdirSync } from 'node:fs'
import { Command } from 'commander'
import stringWidth from 'string-width'
import { describe, expect, it } from 'vitest'
import { DESCRIPTIONS } from '../../src/cli/chinese/descriptions.js'
import { speakChinese } from '../../src/cli/chinese/help.js'
import { programOf } from '../../src/cli/program.js'

const FOLDER = new URL('../../src/cli/commands/', import.meta.url)
const modules = await Promise.all(readdirSync(FOLDER).map(file => import(new URL(file, FOLDER).href)))
const adders = modules.flatMap(Object.entries).flatMap(([name, add]) => (name.startsWith('add') ? [add] : []))

function chinese(columns = 80) {
  const said = []
  const program = programOf(adders, one =>
    speakChinese(one).configureOutput({ writeErr: text => said.push(text), getOutHelpWidth: () => columns }),
  )
  return { program, commands: [program, ...program.commands], said }
}

/** Three words in a row, where Chinese has only names and terms. */
const ENGLISH = /\b[a-z]+ [a-z]+ [a-z]+\b|\b(?:error|Usage|Options|Arguments|Commands|default|choices):/i

describe('help in Chinese', () => {
  it('has each description of every command, argument and option, and none that is no longer used', () => {
    const help = new Command().createHelp()
    const used = chinese().commands.flatMap(command => [
      command.description(),
      ...help.visibleCommands(command).map(inner => inner.description()),
      ...[...command.registeredArguments, ...help.visibleOptions(command)].map(({ description }) => description),
    ])
    expect(Object.keys(DESCRIPTIONS).sort()).toEqual([...new Set(used)].filter(Boolean).sort())
  })

  it('keeps the flags, files, variables and figures of each description', () => {
    for (const [en, zh] of Object.entries(DESCRIPTIONS)) {
      expect(zh).toMatch(/\p{Script=Han}/u)
      for (const name of en.match(/--[\w-]+|\w+(?:[._]\w+)+|\d+|"\w+"/g) ?? []) expect(zh).toContain(name)
    }
  })

  it('leaves no English in headings, choices or defaults', () => {
    for (const command of chinese().commands) expect(command.helpInformation()).not.toMatch(ENGLISH)
  })

  it.each([72, 80, 120])('fits %i columns, loses nothing, and starts no line with a closing mark', columns => {
    const unwrapped = chinese(1000).commands.map(command => command.helpInformation().replace(/\s/g, ''))
    for (const [nth, command] of chinese(columns).commands.entries()) {
      const text = command.helpInformation()
      expect(text.replace(/\s/g, '')).toBe(unwrapped[nth])
      expect(
        text.split('\n').filter(line => stringWidth(line) > columns || /^\s*[），。、；：]|（$/.test(line)),
      ).toEqual([])
    }
  })
})

describe('a usage error in Chinese', () => {
  const errorFor = async args => {
    const { program, commands, said } = chinese()
    for (const command of commands.slice(1)) command.action(() => undefined)
    await program.parseAsync(args, { from: 'user' }).catch(() => undefined)
    return said.join('')
  }

  it.each([
    ['docter', "错误：没有命令 'docter'\n（是不是想用 doctor？）"],
    ['stats --jsn', "错误：没有选项 '--jsn'\n（是不是想用 --json？）"],
    ['install', "错误：缺少参数 'host'"],
    ['proxy', "错误：缺少必需的选项 '--upstream <url>'"],
    ['compress --tool', "错误：选项 '--tool <name>' 缺少值"],
    ['recall x --all --count', "错误：选项 '--all' 不能与 '--count' 同时使用"],
    ['expand a b', "错误：'expand' 的参数太多：最多 1 个，却给了 2 个。"],
    ['tune x --goal fun', "错误：选项 '--goal <what>' 的值 'fun' 无效。可选：bill, tokens。"],
    ['install vim', "错误：参数 'host' 的值 'vim' 无效。可选：claude-code, dsh, gptme, pi, opencode。"],
  ])('names what is wrong with "%s"', async (line, message) => {
    expect(await errorFor(line.split(' '))).toBe(`${message}\n（加 --help 查看用法）\n`)
  })

  it('has no English for a refused value of any option', async () => {
    const errors = []
    for (const command of chinese().program.commands)
      for (const { long } of command.options.filter(option => option.parseArg && option.long !== '--set'))
        errors.push(await errorFor([command.name(), long, long === '--args' ? '1' : ' ']))
    expect(errors.length).toBeGreaterThan(40)
    expect(errors.filter(error => !error.includes('无效。') || ENGLISH.test(error))).toEqual([])
  })
})
