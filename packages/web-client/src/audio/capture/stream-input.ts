/** A stream's sound as a mono node that can be muted. It leaves the stream itself alone. */
export class StreamInput {
  readonly output: GainNode;
  private readonly context: AudioContext;
  private source: MediaStreamAudioSourceNode | undefined;
  private readonly element = new Audio();

  constructor(context: AudioContext, track: MediaStreamTrack) {
    this.context = context;
    this.output = new GainNode(context, { channelCount: 1, channelCountMode: 'explicit' });
    this.setTrack(track);
    context.addEventListener('statechange', this.play);
  }

  setTrack(track: MediaStreamTrack): void {
    const stream = new MediaStream([track]);
    // Chromium gives Web Audio only silence from a remote WebRTC track that no media element plays.
    this.element.muted = true;
    this.element.srcObject = stream;
    this.play();
    this.source?.disconnect();
    this.source = this.context.createMediaStreamSource(stream);
    this.source.connect(this.output);
  }

  setMuted(isMuted: boolean): void {
    this.output.gain.value = isMuted ? 0 : 1;
  }

  close(): void {
    this.context.removeEventListener('statechange', this.play);
    this.source?.disconnect();
    this.output.disconnect();
    this.element.srcObject = null;
  }

  /** A browser may refuse to play before a gesture. That gesture also resumes the context, which calls this again. */
  private readonly play = (): void => void this.element.play().catch(() => {});
}
