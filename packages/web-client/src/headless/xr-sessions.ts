/** Stands in for a renderer's `xr`, by watching which session the app's frames are of. */
export class XrSessions extends EventTarget {
  private session: XRSession | null = null;

  getSession(): XRSession | null {
    return this.session;
  }

  /** Call it each frame. */
  follow(frame: XRFrame | undefined): void {
    if (!frame || frame.session === this.session) return;
    this.dispose();
    this.session = frame.session;
    this.session.addEventListener('end', this.handleEnd);
    this.dispatchEvent(new Event('sessionstart'));
  }

  dispose(): void {
    this.session?.removeEventListener('end', this.handleEnd);
    this.session = null;
  }

  private readonly handleEnd = (): void => {
    this.dispose();
    this.dispatchEvent(new Event('sessionend'));
  };
}
