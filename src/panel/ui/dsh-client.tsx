// The plugin's half in DSH's web UI: a button in the sidebar, and the panel that it opens.
import { type CSSProperties, type ReactElement, useEffect, useRef } from 'react'
import { Panel } from './panel.js'
import { go, isOurs, useHash } from './place.js'
import { type Language, translator } from './words.js'

const NAMESPACE = 'density-guard'

interface Sessions {
  readonly current?: string
  readonly byId?: Record<string, { readonly id: string; readonly retainedBy?: { readonly mainView?: number } }>
}

/** From 0.2.1 on there is no `current`: the open session is the one that the main view holds. */
const openSession = ({ current, byId = {} }: Sessions): string | undefined =>
  current ?? Object.values(byId).find(({ retainedBy }) => (retainedBy?.mainView ?? 0) > 0)?.id

interface SlotProps {
  t(key: string): string
  readonly wide?: boolean
  useSessions?<T>(select: (state: Sessions) => T): T
}

interface ClientContext {
  effect(start: () => unknown): void
  readonly locale: { register(namespace: string, words: Record<Language, Record<string, string>>): unknown }
  readonly slots: {
    inject(slot: string, start: () => unknown): void
    register(entry: Record<string, string>, component: (props: SlotProps) => ReactElement | null): unknown
  }
}

/** The drawer is open while the URL names a place in it. */
const useOpen = (): boolean => isOurs(useHash())
const setOpen = (open: boolean): void => go(open ? {} : undefined, 'replaceState')

/** DSH draws a slot again when its language changes, so the language is asked of its own translator. */
const languageOf = ({ t }: SlotProps): Language => (t('language') === 'zh' ? 'zh' : 'en')

const BUTTON: CSSProperties = {
  ...{
    display: 'flex',
    alignItems: 'center',
    gap: 8,
    width: '100%',
    height: 36,
    padding: '0 8px',
    border: 0,
    borderRadius: 10,
  },
  ...{ background: 'none', color: 'var(--dsw-alias-label-primary)', font: 'inherit', fontSize: 14, cursor: 'pointer' },
}
const DRAWER: CSSProperties = {
  ...{ position: 'fixed', inset: '0 0 0 auto', width: 'min(860px, 100vw)', overflowY: 'auto', pointerEvents: 'auto' },
  ...{ borderLeft: '1px solid var(--dsw-alias-border-l2)', boxShadow: '-8px 0 32px #0000001a' },
}

function SidebarButton(props: SlotProps): ReactElement {
  const open = useOpen()
  const title = translator(languageOf(props))('title')
  return (
    <button type="button" style={BUTTON} aria-label={title} aria-expanded={open} onClick={() => setOpen(!open)}>
      <svg
        width="16"
        height="16"
        viewBox="0 0 16 16"
        stroke="currentColor"
        strokeWidth="1.4"
        strokeLinecap="round"
        aria-hidden="true"
      >
        <path d="M2 2.5h12M2 7.5h12M2 11h12M2 13.5h12" />
      </svg>
      {props.wide && title}
    </button>
  )
}

function Drawer(props: SlotProps): ReactElement | null {
  const open = useOpen()
  // A version of DSH passes this hook always or never.
  const current = props.useSessions?.(openSession)
  useEffect(() => {
    const closeOnEscape = ({ key }: KeyboardEvent): void =>
      void (key === 'Escape' && isOurs(location.hash) && setOpen(false))
    window.addEventListener('keydown', closeOnEscape)
    return () => window.removeEventListener('keydown', closeOnEscape)
  }, [])
  const followed = useRef(current)
  // The panel follows when the user opens another session, but not when DSH restores its own after a reload.
  useEffect(() => {
    if (followed.current !== undefined && followed.current !== current && isOurs(location.hash)) setOpen(true)
    followed.current = current
  }, [current])
  if (!open) return null
  return (
    <aside style={DRAWER} aria-label={translator(languageOf(props))('title')}>
      <Panel language={languageOf(props)} current={current} onClose={() => setOpen(false)} />
    </aside>
  )
}

export const inject: string[] = ['slots', 'locale']

export function apply(ctx: ClientContext): void {
  try {
    ctx.effect(() => ctx.locale.register(NAMESPACE, { en: { language: 'en' }, zh: { language: 'zh' } }))
    for (const [name, component] of [
      ['sidebar.footer.action', SidebarButton],
      ['shell.overlay', Drawer],
    ] as const) {
      ctx.slots.inject(name, () => ctx.slots.register({ name, id: NAMESPACE, locale: NAMESPACE }, component))
    }
  } catch (error) {
    // An error here would replace DSH's whole page.
    console.error('density-guard: the panel could not be mounted', error)
  }
}
