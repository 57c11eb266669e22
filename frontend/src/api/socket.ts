import { queryClient } from "./client";
import { backOffMs } from "./timing";

/** The server speaks at least every 20 s, and a dead link may otherwise look open for minutes. */
const SILENCE_LIMIT_MS = 50_000;
const SIGNED_OUT = 4401;

interface Listeners {
  /** `first` marks the first message of each connection, and `send` speaks on that connection. */
  onMessage: (message: unknown, first: boolean, send: (message: unknown) => void) => void;
  onDrop?: () => void;
}

/** Keeps a socket open until the returned function is called. `path` is read at each attempt. */
export function followSocket(path: () => string, { onMessage, onDrop }: Listeners): () => void {
  let hangUp: () => void;
  let timer: number;
  let failures = 0;

  function connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}${path()}`);
    let first = true;
    hangUp = () => {
      clearTimeout(timer);
      socket.onmessage = socket.onclose = null;
      socket.close();
    };
    timer = setTimeout(reconnect, SILENCE_LIMIT_MS);
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      clearTimeout(timer);
      timer = setTimeout(reconnect, SILENCE_LIMIT_MS);
      onMessage(JSON.parse(data), first, (message) => socket.send(JSON.stringify(message)));
      first = false;
      failures = 0;
    };
    socket.onclose = ({ code }) => {
      if (code === SIGNED_OUT) void queryClient.invalidateQueries({ queryKey: ["me"] });
      reconnect();
    };
  }

  function reconnect() {
    hangUp();
    onDrop?.();
    timer = setTimeout(connect, backOffMs(failures++));
  }

  connect();
  return () => hangUp();
}
