// A site for the tests of the debugging port. It is two sites to a browser, by its two host names.

import { once } from "node:events";
import { createServer } from "node:http";

export async function startSite() {
  const [routes, requests] = [new Map(), []];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const path = request.url.split("?")[0];
    requests.push({ path, method: request.method, headers: request.headers, body });
    (routes.get(path) ?? (() => response.writeHead(404).end("missing")))(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const [origin, other] = ["127.0.0.1", "localhost"].map((host) => `http://${host}:${server.address().port}`);
  /** `answer` is a handler, or a status, headers and a body. */
  const route = (path, ...answer) => {
    const [status, headers, body] = answer;
    routes.set(path, typeof status === "function" ? status : (_, to) => to.writeHead(status, headers).end(body));
    return origin + path;
  };
  return {
    origin,
    other,
    route,
    page: (html, headers = {}) =>
      route(
        `/${routes.size}`,
        200,
        { "content-type": "text/html; charset=utf-8", ...headers },
        `<!doctype html>${html}`,
      ),
    crossSite: (url) => url.replace(origin, other),
    requestsFor: (path) => requests.filter((request) => request.path === path),
    close: () => server.close().closeAllConnections(),
  };
}
