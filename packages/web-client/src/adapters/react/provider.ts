import type { JoinOptions } from '@kinroom/web-client';
import { createContext, createElement, useContext, useEffect, useState, type ReactNode } from 'react';
import { Visit } from '../visit.ts';

type View = Pick<JoinOptions, 'renderer' | 'scene' | 'camera' | 'playerRig'>;

/** The props of `RoomProvider`: the options of `joinRoom`, but for those that `Avatars` finds in its canvas. */
export interface RoomProviderProps extends Omit<JoinOptions, 'renderer' | 'scene' | 'camera' | 'playerRig'> {
  /** Is told if the join fails, and of each `error` event. @default the browser's `reportError` */
  onError?: (error: Error) => void;
  /** Whatever uses the hooks, with one `Avatars` among it. */
  children?: ReactNode;
}

/** Joins the provider's props and the canvas's view into one visit, and tells the hooks of its changes. */
export class RoomStore {
  private readonly listeners = new Set<() => void>();
  private props: RoomProviderProps | undefined;
  private view: View | undefined;

  readonly report = (error: Error): void => (this.props?.onError ?? reportError)(error);
  readonly visit = new Visit(() => this.listeners.forEach((listener) => listener()), this.report);
  readonly retry = (): void => this.visit.retry();

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  setProps(props: RoomProviderProps | undefined): void {
    this.props = props;
    this.apply();
  }

  setView(view: View | undefined): void {
    this.view = view;
    this.apply();
  }

  private apply(): void {
    const { props, view } = this;
    this.visit.set(props && view && { ...props, ...view });
  }
}

const context = createContext<RoomStore | undefined>(undefined);

export function useRoomStore(): RoomStore {
  const store = useContext(context);
  if (!store) throw new Error("kinroom's hooks and <Avatars> must be inside a <RoomProvider>");
  return store;
}

/**
 * Is in a room for as long as it is mounted with an `Avatars` inside. It may be around the `Canvas`, so that the page's
 * own elements can use the hooks too. It joins again when `url`, `room`, `name`, `spectator` or a token's text changes.
 */
export function RoomProvider({ children, ...props }: RoomProviderProps): ReactNode {
  const [store] = useState(() => new RoomStore());
  useEffect(() => {
    store.setProps(props);
    return () => store.setProps(undefined);
  });
  return createElement(context.Provider, { value: store }, children);
}
