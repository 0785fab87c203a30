// A room that does what its clients ask of the server. Run as a script, it serves that room with a data folder.
import { AvatarRoom, createServer } from '@kinroom/room-server';

/** The open rooms, by name. */
export const rooms = new Map();

export class DirectedRoom extends AvatarRoom {
  onCreate({ room }) {
    rooms.set(room, this);
    // oxlint-disable-next-line typescript/no-misused-promises -- A request's answer waits for it.
    this.onMessage('save', (_, state) => this.saveState(state));
    this.onMessage('load', () => this.loadState() ?? null);
    this.setDataRule(({ owner, key }) => (owner === undefined && key.startsWith('open')) || undefined);
  }

  onJoin(client) {
    if (this.credentialsOf(client).name !== 'Placed') return;
    void this.dataOf(client).set('table', 3, { locked: true });
    this.dress(client, { tints: { top: '#123456' } });
    this.moveMember(client, { position: { x: 1, y: 2, z: 3 }, heading: 0.5 });
  }

  onLeave(client) {
    this.lastTeam = this.dataOf(client)?.get('team');
  }
}

if (import.meta.main)
  console.log(await createServer({ room: DirectedRoom, dataDir: process.argv[2] }).listen(0));
