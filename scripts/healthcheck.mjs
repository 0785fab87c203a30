// The container's health check. It finds the server by the same variables that set it up.
const { KINROOM_PORT: port = 2567, KINROOM_TLS_CERT: cert } = process.env;
const { get } = await import(cert ? 'node:https' : 'node:http');
// The certificate is for the public name, not for loopback.
get({ host: '127.0.0.1', port, path: '/healthz', rejectUnauthorized: false }, ({ statusCode }) =>
  process.exit(statusCode === 200 ? 0 : 1),
).on('error', () => process.exit(1));
