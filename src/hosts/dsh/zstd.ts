import { Decompress } from 'fzstd'

const MAGIC = 0xfd2fb528
const LARGEST_BLOCK = 128 * 1024

export function isZstd(bytes: Buffer): boolean {
  return bytes.length >= 4 && bytes.readUInt32LE(0) === MAGIC
}

/** DSH appends a frame at a time. The frames before a torn one are kept. */
export function decompress(bytes: Buffer): { content: Buffer; torn: boolean } {
  const chunks: Uint8Array[] = []
  try {
    new Decompress(chunk => chunks.push(chunk.slice())).push(bytes, true)
    return { content: Buffer.concat(chunks), torn: false }
  } catch {
    return { content: Buffer.concat(chunks), torn: true }
  }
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
