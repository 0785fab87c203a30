import { expose } from 'comlink';
import { RoomWorker } from './room-worker.ts';

expose(new RoomWorker());
