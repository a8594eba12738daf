import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { POLICY_FILE } from '../config/load.js'
import type { Finding } from '../hosts/setup/finding.js'

/** People expect the file at a repository's root to hold in its subfolders. */
export function checkParentPolicy(workspace: string, home: string): Finding[] {
  const parent = dirname(workspace)
  if (parent === workspace) return []
  const [path, own] = [join(parent, POLICY_FILE), join(home, POLICY_FILE)]
  if (path === own || !existsSync(path)) return checkParentPolicy(parent, home)
  return [
    {
      part: { en: 'policy', zh: '配置' },
      status: 'note',
      text: {
        en: `${path} does not apply in this subfolder, and nor do its privacy rules`,
        zh: `${path} 在这个子目录里不生效，其中的隐私规则也一样`,
      },
      fix: {
        en: `Start the agent in ${parent}. Privacy rules belong in ${own}.`,
        zh: `请在 ${parent} 启动 agent。隐私规则应写在 ${own} 里。`,
      },
    },
  ]
}
