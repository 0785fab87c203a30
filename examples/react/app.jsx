import { Canvas, createPortal } from '@react-three/fiber';
import { XR, XROrigin } from '@react-three/xr';
import {
  Avatars,
  RoomProvider,
  useData,
  useGrabbing,
  useMember,
  useMembers,
  useMicrophone,
  useRoomStatus,
  useSeat,
  useSharedObject,
} from 'kinroom/react';

export function App({ url, xr }) {
  return (
    <RoomProvider url={url} room="lobby" name="Visitor" voice>
      <Canvas camera={{ position: [0, 1.6, 4], rotation: [0, 0, 0] }}>
        <XR store={xr}>
          <color attach="background" args={['#20242c']} />
          <hemisphereLight args={['white', 'gray', 3]} />
          <gridHelper args={[20, 20]} />
          <XROrigin position={[0, 0, 4]} />
          <Ball />
          <Stool />
          <Halos />
          <Avatars />
        </XR>
      </Canvas>
      <Controls xr={xr} />
    </RoomProvider>
  );
}

function Ball() {
  const { ref, holder } = useSharedObject('ball', { falls: true, radius: 0.06 });
  useGrabbing();
  return (
    <mesh ref={ref} name="ball" position={[0.6, 0.86, 2.8]}>
      <sphereGeometry args={[0.06]} />
      <meshStandardMaterial color={holder ? 'gold' : 'tomato'} />
    </mesh>
  );
}

function Stool() {
  const { ref, sitter, isMine, sit, stand } = useSeat('stool');
  return (
    <group ref={ref} position={[-1, 0.45, 1.5]}>
      <mesh name="stool" position-y={-0.225} onClick={() => (isMine ? stand() : sit()).catch(console.warn)}>
        <boxGeometry args={[0.4, 0.45, 0.4]} />
        <meshStandardMaterial color={sitter ? 'gray' : 'royalblue'} />
      </mesh>
    </group>
  );
}

function Halos() {
  return useMembers().map((member) => <Halo key={member.id} member={member} />);
}

/** A portal puts React's objects on a member's anchor. */
function Halo({ member }) {
  const isHelper = useMember(member, ({ data }) => data.get('helper'));
  return createPortal(
    <mesh name="halo" position-y={0.1} rotation-x={Math.PI / 2}>
      <torusGeometry args={[0.1, 0.012]} />
      <meshBasicMaterial color={isHelper ? 'cyan' : 'gold'} />
    </mesh>,
    member.anchor('headTop'),
  );
}

/** The hooks work outside the canvas too. */
function Controls({ xr }) {
  const { status, error, retry } = useRoomStatus();
  const others = useMembers().length;
  const microphone = useMicrophone();
  const [isHelper, setHelper] = useData('helper');
  const isOn = microphone.state === 'on';
  return (
    <div
      style={{
        position: 'fixed',
        top: 8,
        left: 8,
        display: 'flex',
        gap: 8,
        color: 'white',
        font: '14px sans-serif',
      }}
    >
      <output>{error?.message ?? `${status}, with ${others} more`}</output>
      {error && <button onClick={retry}>Try again</button>}
      <button onClick={() => xr.enterVR()}>Enter VR</button>
      <button
        disabled={status !== 'connected'}
        onClick={() => (isOn ? microphone.stop() : microphone.start().catch(console.warn))}
      >
        {isOn ? 'Stop talking' : 'Talk'}
      </button>
      <button disabled={status !== 'connected'} onClick={() => setHelper(!isHelper)}>
        {isHelper ? 'Stop helping' : 'Offer help'}
      </button>
    </div>
  );
}
