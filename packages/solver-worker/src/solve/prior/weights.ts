// The file: "KINW", six 16-bit numbers (the version and five widths), then each layer's row-major weights and
// its biases as 16-bit floats, all little-endian.
import { loadOwnFile } from '@kinroom/core';
import { FEATURE_COUNT, THREE_POINT_FEATURE_COUNT } from './features.ts';
import { OUTPUT_COUNT } from './outputs.ts';
import { weightsUrl } from './weights-url.ts';

const VERSION = 1;
const HEADER_BYTES = 16;

export interface Layer {
  /** Where its weights start in `values`. Its biases follow them. */
  start: number;
  rows: number;
  columns: number;
}

/** The trained weights of the solver's neural network, for `createEngine`. */
export interface Weights {
  readonly values: Float32Array;
  /** @internal */
  encode: Layer;
  /** @internal An LSTM's input, forget, cell and output gates, from the encoding and the last memory. */
  gates: Layer;
  /** @internal */
  decode: Layer;
  /** @internal */
  output: Layer;
}

export function parseWeights(bytes: Uint8Array): Weights {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length < HEADER_BYTES || String.fromCharCode(...bytes.subarray(0, 4)) !== 'KINW') {
    throw new Error("this is not the body prior's weights file");
  }
  const [version, features, encoded, memory, decoded, outputs] = [4, 6, 8, 10, 12, 14].map((at) =>
    view.getUint16(at, true),
  );
  let count = 0;
  const layer = (rows: number, columns: number): Layer => {
    count += rows * (columns + 1);
    return { start: count - rows * (columns + 1), rows, columns };
  };
  const layers = {
    encode: layer(encoded, features),
    gates: layer(4 * memory, encoded + memory),
    decode: layer(decoded, encoded + memory),
    output: layer(outputs, decoded),
  };
  const hasKnownInputs = features === FEATURE_COUNT || features === THREE_POINT_FEATURE_COUNT;
  if (version !== VERSION || !hasKnownInputs || outputs !== OUTPUT_COUNT) {
    throw new Error("the body prior's weights are for another version of kinroom");
  }
  if (bytes.length !== HEADER_BYTES + 2 * count) throw new Error("the body prior's weights are cut short");
  const values = new Float32Array(count);
  for (let i = 0; i < count; i++) values[i] = fromHalf(view.getUint16(HEADER_BYTES + 2 * i, true));
  return { values, ...layers };
}

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const magnitude =
    exponent === 0 ? (bits & 1023) * 2 ** -24 : ((bits & 1023) + 1024) * (1 << exponent) * 2 ** -25;
  return bits & 0x8000 ? -magnitude : magnitude;
}

/** Loads the weights that ship with kinroom, from the network or from disk. */
export function loadWeights(): Promise<Weights> {
  return loadWeightsAt(weightsUrl());
}

/** @internal */
export function loadWeightsAt(url: string): Promise<Weights> {
  return loadOwnFile(url, async () => {
    // Asked for at run time, so that bundlers for the browser see no Node import.
    if (url.startsWith('file:'))
      return parseWeights(await process.getBuiltinModule('node:fs/promises').readFile(new URL(url)));
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return parseWeights(new Uint8Array(await response.arrayBuffer()));
  });
}
