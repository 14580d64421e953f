// An app with a login, the usual security headers and some careless ones. It runs in a sandbox,
// and lists the requests that reached it.

import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const reached: string[] = [];
let sold = 0;

const till = `<button>Sell</button><output></output><script>
  setInterval(() => fetch("/stock"), 100);
  document.querySelector("button").onclick = async () => {
    const answer = await fetch("/sell", { method: "POST" });
    document.querySelector("output").value = await answer.text();
  };
</script>`;

const server = createServer(async (request, response) => {
  const { method, url, headers } = request;
  reached.push(`${method} ${url}`);
  response.setHeaders(
    new Map([
      ["content-type", "text/html"],
      ["x-frame-options", "DENY"],
      ["content-security-policy", "frame-ancestors 'none'"],
      ["referrer-policy", "no-referrer"],
    ]),
  );
  const redirect = (path: string) =>
    response.writeHead(303, { location: `http://${headers.host}${path}` }).end();
  const user = headers.cookie?.match(/user=(\w+)/)?.[1];

  switch (`${method} ${url}`) {
    case "GET /":
      return user ? response.end(`<h1>Hello, ${user}</h1>`) : redirect("/login");
    case "GET /login":
      return response.end(
        "<h1>Log in</h1><form method=post><input name=user><button>Enter</button></form>",
      );
    case "POST /login": {
      const cookie = `${await text(request)}; Domain=localhost; HttpOnly; SameSite=Strict`;
      response.setHeader("set-cookie", cookie);
      return redirect("/");
    }
    case "GET /secret.js":
      response.setHeader("content-type", "text/javascript");
      response.setHeader("cache-control", "max-age=600");
      response.setHeader("access-control-allow-origin", "*");
      return response.end("// The secret recipe");
    case "GET /worker.js":
      response.setHeader("content-type", "text/javascript");
      return response.end("onfetch = (event) => event.respondWith(fetch(event.request));");
    case "GET /till":
      return response.end(till);
    case "POST /sell":
      return response.end(`${++sold}`);
    case "GET /headers":
      return response.end(JSON.stringify(headers));
    case "GET /reached":
      return response.end(reached.splice(0).join("\n"));
    default:
      return response.end("<h1>Shop</h1>");
  }
});

server.on("upgrade", ({ url, headers }, socket) => {
  reached.push(`UPGRADE ${url}`);
  const accept = createHash("sha1")
    .update(`${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
    .digest("base64");
  socket.on("error", () => socket.destroy());
  socket.write(
    "HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n" +
      `sec-websocket-accept: ${accept}\r\n\r\n`,
  );
});

server.listen(3000);
