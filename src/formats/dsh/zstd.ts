import { Decompress } from 'fzstd'
import { InputError } from '../../core/base/errors.js'
import { LIMITS } from '../../core/base/limits.js'

const MAGIC = 0xfd2fb528
const LARGEST_BLOCK = 128 * 1024
/** The most that zstd asks for at any of its ordinary levels. */
const USUAL_WINDOW = 8 * 1024 * 1024

export function isZstd(bytes: Buffer): boolean {
  return bytes.length >= 4 && bytes.readUInt32LE(0) === MAGIC
}

/** DSH appends a frame at a time. The frames before a torn one are kept. @throws InputError past the size limit. */
export function decompress(bytes: Buffer): { content: Buffer; torn: boolean } {
  const chunks: Uint8Array[] = []
  const sound = soundLength(bytes)
  let [size, torn] = [0, sound < bytes.length]
  const take = (chunk: Uint8Array): void => {
    size += chunk.length
    if (size > LIMITS.transcriptBytes)
      throw new InputError(`the log unpacks to more than the limit of ${LIMITS.transcriptBytes >> 20} MiB`)
    chunks.push(chunk.slice())
  }
  try {
    new Decompress(take).push(bytes.subarray(0, sound), true)
  } catch (error) {
    if (error instanceof InputError) throw error
    torn = true
  }
  return { content: Buffer.concat(chunks), torn }
}

/** Up to the first frame that asks for far more memory than its blocks can fill, which the decoder would allocate. */
function soundLength(bytes: Buffer): number {
  for (let start = 0; start + 6 <= bytes.length && isZstd(bytes.subarray(start)); ) {
    const flags = bytes[start + 4] as number
    const isSingle = (flags & 0x20) !== 0
    const sizeAt = start + (isSingle ? 5 : 6) + ([0, 1, 2, 4][flags & 3] as number)
    let at = sizeAt + ([Number(isSingle), 2, 4, 8][flags >> 6] as number)
    const declared = bytes.subarray(sizeAt, at).reduceRight((size, byte) => size * 256 + byte, 0)
    const window = isSingle ? declared : 2 ** (10 + ((bytes[start + 5] as number) >> 3))
    let blocks = 0
    for (let isLast = false; !isLast && at + 3 <= bytes.length; blocks++) {
      const header = bytes.readUIntLE(at, 3)
      isLast = (header & 1) === 1
      // A block that repeats one byte holds only that byte.
      at += 3 + ((header & 6) === 2 ? 1 : header >> 3)
    }
    if (window > Math.max(USUAL_WINDOW, 2 * blocks * LARGEST_BLOCK)) return start
    start = at + (flags & 4)
  }
  return bytes.length
}

/** A frame that stores its text uncompressed, in raw blocks. Node 20 has no zstd to compress with. */
export function storedFrame(text: string): Buffer {
  const content = Buffer.from(text)
  // One segment, whose size takes four bytes.
  const header = Buffer.from([0, 0, 0, 0, 0xa0, 0, 0, 0, 0])
  header.writeUInt32LE(MAGIC, 0)
  header.writeUInt32LE(content.length, 5)
  const parts: Buffer[] = [header]
  for (let at = 0; at === 0 || at < content.length; at += LARGEST_BLOCK) {
    const block = content.subarray(at, at + LARGEST_BLOCK)
    const blockHeader = Buffer.alloc(3)
    blockHeader.writeUIntLE((block.length << 3) | Number(at + LARGEST_BLOCK >= content.length), 0, 3)
    parts.push(blockHeader, block)
  }
  return Buffer.concat(parts)
}
