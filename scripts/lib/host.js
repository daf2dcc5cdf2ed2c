// A plain static host on this machine, for tests, benchmarks and screenshots.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import sirv from "sirv";

/** Serves `folder` under `path`, on a free port and with no special headers. `intercept` may answer a request first. */
export async function host(folder, path = "/", intercept = () => false) {
  if (!existsSync(join(folder, "index.html"))) throw new Error(`${folder} holds no site. Run scripts/pack first.`);
  const files = sirv(folder, { dev: true });
  const server = createServer((request, response) => {
    if (intercept(request, response)) return undefined;
    if (!request.url.startsWith(path)) return response.writeHead(404).end();
    request.url = request.url.slice(path.length - 1);
    return files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${path}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
