import { PROTOCOL_VERSION, ROOM_TYPE } from '@kinroom/core';

export interface SeatAnswer {
  status: number;
  error?: string;
  roomId?: string;
  publicAddress?: string;
  peers?: string[];
}

/** The HTTP half of a join. The seat is left to expire. */
export async function askForSeat(url: string, room: string, token?: string): Promise<SeatAnswer> {
  const response = await fetch(`${url}/matchmake/joinOrCreate/${ROOM_TYPE}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ protocol: PROTOCOL_VERSION, room, name: 'asker' }),
  });
  return { ...((await response.json()) as object), status: response.status };
}
