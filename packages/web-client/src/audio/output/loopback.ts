const PACKET_MS = 10;
const OPUS_OPTIONS = `stereo=1;sprop-stereo=1;maxaveragebitrate=192000;ptime=${PACKET_MS}`;
/** Besides the jitter buffer: filling a packet, Opus's look-ahead, and a buffer on each side of the connection. */
const FIXED_DELAY_MS = PACKET_MS + 6.5 + 2 * 10;
/** Until the jitter buffer has been measured. */
const USUAL_BUFFER_MS = 30;
const MEASURE_MS = 1000;

/** Opus over WebRTC is mono unless its description says otherwise. */
function inStereo({ type, sdp = '' }: RTCSessionDescriptionInit): RTCSessionDescriptionInit {
  const payload = /a=rtpmap:(\d+) opus/i.exec(sdp)?.[1];
  return { type, sdp: sdp.replace(new RegExp(`a=fmtp:${payload} `), `$&${OPUS_OPTIONS};`) };
}

/**
 * Plays sound through a peer connection from the page to itself. That is the only playback that Chromium's own echo
 * canceller hears on Android.
 */
export class Loopback {
  readonly input: MediaStreamAudioDestinationNode;
  /** Whether what goes into `input` is heard. */
  isPlaying = false;
  /** How much later it is heard than it would be from the context's own output. */
  delayMs = FIXED_DELAY_MS + USUAL_BUFFER_MS;
  private readonly element = new Audio();
  private readonly closing = new AbortController();
  private readonly onChange: () => void;

  /** `onChange` is called when `isPlaying` has changed. If the connection cannot be made, it never does. */
  constructor(context: AudioContext, onChange: () => void) {
    this.input = context.createMediaStreamDestination();
    this.onChange = onChange;
    this.connect().catch(() => this.close());
  }

  close(): void {
    this.closing.abort();
    this.element.srcObject = null;
    this.setPlaying(false);
  }

  private async connect(): Promise<void> {
    const { element, input } = this;
    const { signal } = this.closing;
    const [sender, receiver] = [new RTCPeerConnection(), new RTCPeerConnection()];
    const check = (): void =>
      this.setPlaying(!signal.aborted && receiver.connectionState === 'connected' && !element.paused);
    const measure = this.meter(receiver);
    const timer = setInterval(() => {
      measure().catch(() => {});
      // The system pauses an element at an interruption.
      if (element.paused) element.play().catch(() => {});
    }, MEASURE_MS);
    signal.addEventListener('abort', () => (clearInterval(timer), sender.close(), receiver.close()));
    for (const [from, to] of [
      [sender, receiver],
      [receiver, sender],
    ])
      from.onicecandidate = ({ candidate }) => candidate && to.addIceCandidate(candidate).catch(() => {});
    receiver.onconnectionstatechange = element.onplaying = element.onpause = check;
    receiver.ontrack = ({ track }) => {
      element.srcObject = new MediaStream([track]);
      element.play().catch(() => {});
    };
    sender.addTrack(input.stream.getAudioTracks()[0]);
    // Each side has its remote description queued before the other can find a candidate.
    const offer = inStereo(await sender.createOffer());
    await receiver.setRemoteDescription(offer);
    await sender.setLocalDescription(offer);
    const answer = inStereo(await receiver.createAnswer());
    await sender.setRemoteDescription(answer);
    await receiver.setLocalDescription(answer);
  }

  /** A function that sets `delayMs` from the jitter buffer's mean since its last call. */
  private meter(receiver: RTCPeerConnection): () => Promise<void> {
    let last = { seconds: 0, samples: 0 };
    return async () => {
      for (const report of (await receiver.getStats()).values() as Iterable<RTCInboundRtpStreamStats>) {
        const { jitterBufferDelay: seconds = 0, jitterBufferEmittedCount: samples = 0 } = report;
        if (report.type !== 'inbound-rtp' || samples <= last.samples) continue;
        this.delayMs = FIXED_DELAY_MS + (1000 * (seconds - last.seconds)) / (samples - last.samples);
        last = { seconds, samples };
      }
    };
  }

  private setPlaying(isPlaying: boolean): void {
    if (isPlaying === this.isPlaying) return;
    this.isPlaying = isPlaying;
    this.onChange();
  }
}
