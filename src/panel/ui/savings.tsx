import type { ReactElement, ReactNode } from 'react'
import type { ModelBill, Saving } from '../model.js'
import { dollars, share, tokens } from './figures.js'
import { Card, Prose, type Tone, useWords } from './parts.js'
import { useStored } from './use-stored.js'

/** Dollars for a million input tokens, where neither we nor the user know better. */
const ASSUMED_PRICE = 3

interface Props {
  readonly saving: Saving
  readonly measuring?: boolean
  /** A line more under the tokens. */
  readonly note?: string | undefined
  /** A card to go before the two. */
  readonly children?: ReactNode
}

/** Fewer tokens are no good news while the bill rises. */
export function toneOf({ tokens: saved, bill }: Saving, measuring = false): Tone {
  if (saved < 0) return 'red'
  if (bill < 0) return 'amber'
  return measuring || saved === 0 ? undefined : 'good'
}

export function Savings({ saving, measuring = false, note, children }: Props): ReactElement {
  const t = useWords()
  const [own, setOwn] = useStored('prices')
  const { baseline, bill, baselineBill } = saving
  const keyOf = ({ model }: ModelBill): string => `model ${model}`
  const priced = saving.models.map(one => {
    const given = Number.parseFloat(own[keyOf(one)] ?? '')
    const isOwn = given >= 0 && Number.isFinite(given)
    const source = isOwn
      ? ('ownPrice' as const)
      : one.listPrice === null
        ? ('assumedPrice' as const)
        : ('listPrice' as const)
    return {
      ...one,
      source,
      price: isOwn ? given : (one.listPrice ?? ASSUMED_PRICE),
      name: one.model || t('unnamedModel'),
    }
  })
  const money = priced.reduce((sum, { saved, price }) => sum + (saved * price) / 1e6, 0)
  // Under the heading of a cost, a minus would read as a saving.
  const isCost = money < 0 && !measuring
  const [sign, factor] = isCost ? ['+', -1] : ['', 1]
  const [only] = priced.length === 1 ? priced : []
  const named = only
    ? `${t('perMillion', dollars(only.price))} (${t(only.source)})`
    : t('modelCount', priced.length) + (priced.some(({ source }) => source === 'assumedPrice') ? t('someAssumed') : '')
  return (
    <>
      {bill < 0 && !measuring && (
        <p className="dg-notice" data-tone="red" role="status">
          <Prose text={t('billRose', share(-bill / baselineBill))} />
        </p>
      )}
      <div className="dg-cards dg-savings">
        {children}
        <Card
          title={t(measuring ? 'wouldSave' : saving.tokens < 0 ? 'netLoss' : 'net')}
          value={tokens(saving.tokens)}
          tone={toneOf(saving, measuring)}
        >
          <p>{t('ofTokens', share(saving.tokens / baseline), tokens(baseline))}</p>
          {note && <p>{note}</p>}
        </Card>
        <Card
          title={t(measuring ? 'wouldMoney' : isCost ? 'moneyLost' : 'money')}
          value={baselineBill > 0 ? sign + dollars(factor * money) : '–'}
          tone={money < 0 ? 'red' : measuring || money === 0 ? undefined : 'good'}
        >
          <p>{baselineBill > 0 ? t('ofBill', share((factor * bill) / baselineBill)) : t('billUnknown')}</p>
          {baselineBill > 0 && (
            <details className="dg-prices">
              <summary>{t('prices', named)}</summary>
              {priced.map(one => (
                <p key={`${one.listPrice} ${one.model}`}>
                  <input
                    inputMode="decimal"
                    aria-label={t('priceOf', one.name)}
                    placeholder={`$${one.listPrice ?? ASSUMED_PRICE}`}
                    value={own[keyOf(one)] ?? ''}
                    onChange={event =>
                      setOwn(keyOf(one), event.currentTarget.value.replace(',', '.').replace(/[^\d.]/g, ''))
                    }
                  />
                  <span>
                    <b>{one.name}</b> ·{' '}
                    {[
                      t(one.source),
                      ...one.prices.map(({ cached, uncached }) => t('cachePrices', cached, uncached)),
                    ].join(' · ')}
                  </span>
                </p>
              ))}
            </details>
          )}
        </Card>
      </div>
    </>
  )
}
