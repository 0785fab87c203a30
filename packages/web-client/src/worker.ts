import '@kinroom/solver-worker/worker';
