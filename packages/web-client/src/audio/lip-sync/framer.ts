/** The sample rate, block size and hop that the viseme model was trained on. */
export const RATE = 16_000;
export const BLOCK = 512;
export const HOP = 256;
export const HOP_SECONDS = HOP / RATE;

const TAPS = 32;
const CUTOFF_HZ = 7600;
/** The coefficient of an 80 Hz high-pass filter. It takes out any DC offset, and most of mains hum and rumble. */
const HIGH_PASS = Math.exp((-2 * Math.PI * 80) / RATE);

/** Cuts sound at any rate into overlapping blocks at 16 kHz. */
export class Framer {
  private readonly block = new Float32Array(BLOCK);
  private readonly taps: Float32Array;
  /** A ring buffer in which each sample is written twice, so that the latest samples are always in one run. */
  private readonly recent = new Float32Array(2 * TAPS + 2);
  private readonly step: number;
  private readonly onBlock: (block: Float32Array) => void;
  private head = 0;
  private due = 0;
  private filled = 0;
  private lastIn = 0;
  private lastOut = 0;

  constructor(sampleRate: number, onBlock: (block: Float32Array) => void) {
    this.step = sampleRate / RATE;
    this.taps = lowPass(Math.min(0.5, CUTOFF_HZ / sampleRate));
    this.onBlock = onBlock;
  }

  push(samples: Float32Array): void {
    const { recent, taps } = this;
    for (let i = 0; i < samples.length; i++) {
      recent[this.head] = recent[this.head + TAPS + 1] = Number.isFinite(samples[i]) ? samples[i] : 0;
      const oldest = (this.head = (this.head + 1) % (TAPS + 1));
      for (; this.due < 1; this.due += this.step) {
        let before = 0;
        let after = 0;
        for (let tap = 0; tap < TAPS; tap++) {
          before += taps[tap] * recent[oldest + tap];
          after += taps[tap] * recent[oldest + tap + 1];
        }
        this.add(before + (after - before) * this.due);
      }
      this.due--;
    }
  }

  private add(sample: number): void {
    const filtered = HIGH_PASS * (this.lastOut + sample - this.lastIn);
    // Subnormal numbers are slow.
    this.block[this.filled++] = this.lastOut = Math.abs(filtered) < 1e-12 ? 0 : filtered;
    this.lastIn = sample;
    if (this.filled < BLOCK) return;
    this.onBlock(this.block);
    this.block.copyWithin(0, HOP);
    this.filled = BLOCK - HOP;
  }
}

/** A sinc under a Hamming window. `cutoff` is in cycles a sample. */
function lowPass(cutoff: number): Float32Array {
  return Float32Array.from({ length: TAPS }, (_, tap) => {
    const x = tap - (TAPS - 1) / 2;
    const window = 0.54 + 0.46 * Math.cos((2 * Math.PI * x) / (TAPS - 1));
    return (window * Math.sin(2 * Math.PI * cutoff * x)) / (Math.PI * x);
  });
}
