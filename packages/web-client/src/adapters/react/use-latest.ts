import { useEffect, useRef } from 'react';

/** A value that is written anew at each render, for an effect that must not run again for that. */
export function useLatest<Value>(value: Value): { readonly current: Value } {
  const latest = useRef(value);
  useEffect(() => void (latest.current = value));
  return latest;
}
