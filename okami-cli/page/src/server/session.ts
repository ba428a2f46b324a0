// Getting a session, and opening sockets with it.
//
// The token is no cookie, since every port of this host would be sent one.

const KEY = "okami-session";

// Other tabs share what is stored. This serves where a browser stores nothing.
let own = "";

function token(): string {
  try {
    return localStorage.getItem(KEY) ?? own;
  } catch {
    return own;
  }
}

async function ask(method: string, secret: string): Promise<{ token?: string; refusal?: string }> {
  const headers = { Authorization: `Bearer ${secret}` };
  const answer = await (await fetch("/session", { method, headers })).json();
  return { token: answer.token, refusal: answer.error?.message };
}

/**
 * Trades the code in the link, if it has one. Gives the cause if there is no session afterwards,
 * and throws if the server does not answer.
 */
export async function enter(): Promise<string | undefined> {
  const code = /^#(\w+)$/.exec(location.hash)?.[1];
  const traded = code ? await ask("POST", code) : {};
  history.replaceState(null, "", "/");
  if (traded.token) {
    own = traded.token;
    try {
      localStorage.setItem(KEY, own);
    } catch {
      // The session then lasts until a reload.
    }
    return undefined;
  }
  const { refusal } = await ask("GET", token() || "none");
  return refusal && (traded.refusal ?? refusal);
}

export function openSocket(path: string): WebSocket {
  const socket = new WebSocket(`ws://${location.host}${path}`, ["okami", token() || "none"]);
  socket.binaryType = "arraybuffer";
  return socket;
}

/** The milliseconds to wait after so many failures in a row. */
export function backoff(failures: number): number {
  return Math.min(200 * 2 ** failures, 3000);
}
