/**
 * A JSON value that loses nothing. A scalar is its own JSON text: numbers as they were spelt, strings in quotes and
 * with only the escapes that they need. Equal scalars are therefore equal strings.
 */
export type Json = string | Json[] | JsonObject

/** Up to so many keys are searched faster than they are indexed. */
const FEW_KEYS = 12
const MOST_ROOM_AHEAD = 12

/**
 * The keys of an object, in order. Objects that grew from the same empty `Keys` by the same steps share one, so a record
 * costs little more than its values, and what holds for its keys is worked out once.
 */
export class Keys {
  readonly size: number
  /** The first `size` are ours. Keys that grew from these append to the same list while they can. */
  readonly names: string[]
  /** The keys that grew from these most recently. */
  next: Keys | undefined
  /** For a reader: the first key of the last object that stood under our last. */
  inner: Keys | undefined
  #compared: { readonly other: Keys; readonly places: readonly number[] } | undefined
  #others: Map<string, Keys> | undefined
  /** Of `names`, and shared with it. */
  #places: Map<string, number> | undefined

  constructor(names: string[] = [], places?: Map<string, number>) {
    this.size = names.length
    this.names = names
    this.#places = places
  }

  get last(): string {
    return this.names[this.size - 1] as string
  }

  /** -1 if the key is absent. */
  placeOf(name: string): number {
    const { names, size } = this
    if (size > FEW_KEYS && !this.#places) this.#places = new Map()
    const places = this.#places
    if (places) for (let place = places.size; place < size; place++) places.set(names[place] as string, place)
    const place = places ? (places.get(name) ?? -1) : names.indexOf(name)
    return place < size ? place : -1
  }

  /** Where each of our keys stands among others, or nothing if those are these. */
  placesIn(other: Keys): readonly number[] | undefined {
    if (other === this) return undefined
    if (this.#compared?.other !== other)
      this.#compared = { other, places: this.list().map(name => other.placeOf(name)) }
    return this.#compared.places
  }

  list(): string[] {
    return this.names.slice(0, this.size)
  }

  /** These keys and one more. Nothing if it is among them. */
  with(name: string): Keys | undefined {
    const { next, names, size } = this
    if (next?.last === name) return next
    let grown = this.#others?.get(name)
    if (!grown) {
      if (this.placeOf(name) !== -1) return undefined
      const canAppend = size > 0 && names.length === size
      if (canAppend) names.push(name)
      grown = canAppend ? new Keys(names, this.#places) : new Keys(this.list().concat(name))
      if (next) this.#others = (this.#others ?? new Map([[next.last, next]])).set(name, grown)
    }
    this.next = grown
    return grown
  }
}

const NO_VALUES: Json[] = []

export class JsonObject {
  keys: Keys
  /** In the order of the keys. The list may have room for more. */
  values: Json[] = NO_VALUES

  /** `empty` is shared by the objects of one text. */
  constructor(empty: Keys = new Keys()) {
    this.keys = empty
  }

  get size(): number {
    return this.keys.size
  }

  get(key: string): Json | undefined {
    const place = this.keys.placeOf(key)
    return place === -1 ? undefined : this.values[place]
  }

  set(key: string, value: Json): void {
    const grown = this.keys.with(key)
    if (grown) this.append(grown, value)
    else this.values[this.keys.placeOf(key)] = value
  }

  /** `grown` has our keys and one more. */
  append(grown: Keys, value: Json): void {
    if (grown.size === 1) this.values = new Array(Math.min(grown.names.length, MOST_ROOM_AHEAD))
    this.values[grown.size - 1] = value
    this.keys = grown
  }

  forEach(visit: (member: Json, key: string) => void): void {
    const { keys, values } = this
    for (let place = 0; place < keys.size; place++) visit(values[place] as Json, keys.names[place] as string)
  }

  slice(from: number, to: number): JsonObject {
    const part = new JsonObject()
    for (const key of this.keys.list().slice(from, to)) part.set(key, this.get(key) as Json)
    return part
  }

  /** The same keys, with other values. */
  map(change: (member: Json) => Json): JsonObject {
    const changed = new JsonObject(this.keys)
    changed.values = new Array(Math.max(this.size, Math.min(this.keys.names.length, MOST_ROOM_AHEAD)))
    for (let place = 0; place < this.size; place++) changed.values[place] = change(this.values[place] as Json)
    return changed
  }
}
