/** The name in a Host header, without its port. */
export function hostName(header: string): string {
  return header.toLowerCase().replace(/:\d*$/, '');
}

/** Whether a browser's Origin header names the very site that the request is for, or a trusted proxy's. */
export function isOwnOrigin(origin: string, host: string, allowedHosts: readonly string[]): boolean {
  if (!URL.canParse(origin)) return false;
  const url = new URL(origin);
  return url.host === host.toLowerCase() || allowedHosts.includes(url.host);
}

/** The URL by which this machine reaches a gateway that listens on `host`. */
export function localUrl(host: string, port: number, secure: boolean): string {
  const reachable = host === '0.0.0.0' ? '127.0.0.1' : host === '::' ? '::1' : host;
  return `${secure ? 'https' : 'http'}://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
}
