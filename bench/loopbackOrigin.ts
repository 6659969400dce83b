const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** For `127.0.0.1:8080/v1`, `http://127.0.0.1:8080`. It throws for an address that is not on this machine's loopback. */
export function loopbackOrigin(address: string): string {
  const whole = address.includes('://') ? address : `http://${address}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url?.protocol.startsWith('http') || !LOOPBACK.test(url.hostname))
    throw new Error(`"${address}" is not a loopback address, such as http://127.0.0.1:8080.`);
  return url.origin;
}
