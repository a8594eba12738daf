// The entry of `density-guard dashboard`, in the browser.
import { createRoot } from 'preact/compat/client'
import { Panel } from './panel.js'

const setting = document.documentElement.dataset.locale
const isChinese = (setting === 'auto' ? navigator.language : setting)?.startsWith('zh')
document.documentElement.style.cssText = 'color-scheme: light dark; background: light-dark(#fff, #151517)'
document.body.style.cssText = 'max-width: 1080px; margin: 0 auto; font-family: system-ui, sans-serif'
createRoot(document.body.appendChild(document.createElement('main'))).render(
  <Panel language={isChinese ? 'zh' : 'en'} />,
)
