// Loaded into the test server, so that the sources with a fixed address reach the scripted model on loopback instead.
import http from 'node:http';
import https from 'node:https';

const PROVIDERS = ['api.openai.com', 'api.anthropic.com', 'openrouter.ai'];

https.request = (address, options, callback) => {
  const { hostname, pathname } = new URL(address);
  if (!PROVIDERS.includes(hostname)) throw new Error(`The test server may not reach ${hostname}.`);
  const path = pathname.replace(/^\/api/, '');
  return http.request(process.env.WINNOW_MODEL_URL, { ...options, path, agent: undefined }, callback);
};
