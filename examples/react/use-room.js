import { useFrame, useThree } from '@react-three/fiber';
import { joinRoom } from 'kinroom/client';
import { useEffect, useState } from 'react';

/** Stays in a room for as long as the component is mounted. Gives undefined until it has joined. */
export function useRoom({ url, room: roomName, name }) {
  const { gl: renderer, scene, camera } = useThree();
  const [room, setRoom] = useState();
  const [failure, setFailure] = useState();

  useEffect(() => {
    let isMounted = true;
    const joining = joinRoom({ url, room: roomName, name, renderer, scene, camera });
    joining.then(
      (joined) => isMounted && setRoom(joined),
      (error) => isMounted && setFailure(error),
    );
    return () => {
      isMounted = false;
      setRoom(undefined);
      joining.then((joined) => joined.leave()).catch(() => {});
    };
  }, [url, roomName, name, renderer, scene, camera]);

  useFrame((_state, _delta, xrFrame) => room?.update(performance.now(), xrFrame));
  if (failure) throw failure;
  return room;
}

/** Everyone else, kept current. */
export function useMembers(room) {
  const [members, setMembers] = useState([]);
  useEffect(() => {
    const list = () => setMembers([...(room?.members.values() ?? [])]);
    const stops = [room?.on('join', list), room?.on('leave', list)];
    list();
    return () => stops.forEach((stop) => stop?.());
  }, [room]);
  return members;
}
