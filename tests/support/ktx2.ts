import { KHR_DF_MODEL_UASTC, createDefaultContainer, write } from 'three/addons/libs/ktx-parse.module.js';

const SOLID_COLOUR_MODE = 0x17n;

/** A 4 × 4 Basis Universal texture of one RGBA colour: a single UASTC block. */
export function solidKtx2(colour) {
  const bits = colour.reduce((sum, byte, i) => sum | (BigInt(byte) << BigInt(5 + 8 * i)), SOLID_COLOUR_MODE);
  const levelData = new Uint8Array(BigUint64Array.of(bits, 0n).buffer);
  const container = createDefaultContainer();
  Object.assign(container, {
    pixelWidth: 4,
    pixelHeight: 4,
    levelCount: 1,
    levels: [{ levelData, uncompressedByteLength: 16 }],
  });
  Object.assign(container.dataFormatDescriptor[0], {
    colorModel: KHR_DF_MODEL_UASTC,
    texelBlockDimension: [3, 3, 0, 0],
    bytesPlane: [16, 0, 0, 0, 0, 0, 0, 0],
    samples: [
      {
        bitOffset: 0,
        bitLength: 127,
        channelType: 0,
        samplePosition: [0, 0, 0, 0],
        sampleLower: 0,
        sampleUpper: 0xffffffff,
      },
    ],
  });
  return write(container);
}
