// An app that shows what reaches it and misbehaves on request. Like Vite, it listens on ::1 alone.
import { createHash } from "node:crypto";
import { createServer } from "node:http";

let listeners = 0;
let orders = 0;
let early = 0;

const routes = {
  "/": (request, response) => response.end(JSON.stringify(request.headers)),
  "/with": (_, response, query) => response.writeHead(200, [...query].flat()).end(),
  "/echo": (request, response) => request.pipe(response),
  "/page": (_, response) =>
    response.setHeader("content-type", "text/html").end("\ufeff\r\n<!DocType html><p>"),
  "/peer": (request, response) => response.end(`${request.socket.remotePort}`),
  "/pid": (_, response) => response.end(`${process.pid}`),
  "/listeners": (_, response) => response.end(`${listeners}`),
  "/events": (_, response) => {
    listeners += 1;
    response.on("close", () => (listeners -= 1));
    response.writeHead(200, { "content-type": "text/event-stream" }).write("data: first\n\n");
  },
  // As if its keep-alive timer fired just as a request arrived.
  "/stale": (request, response) =>
    request.socket.used ? request.socket.destroy() : response.end("fresh"),
  // As if it had only been trying its port when the first new connection came.
  "/early": (request, response) =>
    request.socket.used || early++ === 0 ? request.socket.destroy() : response.end("ready"),
  "/order": (request) => {
    orders += 1;
    request.socket.destroy();
  },
  "/orders": (_, response) => response.end(`${orders}`),
  "/cut": (request, response) => response.write("half", () => request.socket.destroy()),
  "/old": (request) => request.socket.end("HTTP/1.0 200 OK\r\n\r\nuntil the end"),
};

const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
  const url = new URL(`http://app${request.url}`);
  const route = routes[url.pathname] ?? (() => response.writeHead(404).end(request.url));
  route(request, response, url.searchParams);
  request.socket.used = true;
});

server.on("upgrade", (request, socket) => {
  const { upgrade, "sec-websocket-key": key } = request.headers;
  const accept = createHash("sha1").update(`${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`);
  socket.on("error", () => {});
  socket.write(
    `HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: ${upgrade}\r\n` +
      `sec-websocket-accept: ${accept.digest("base64")}\r\n\r\n` +
      (upgrade === "websocket" ? "" : "welcome\n"),
  );
  if (upgrade !== "websocket") return socket.pipe(socket);
  // Echoes short text messages.
  socket.on("data", (frame) => {
    const message = frame.subarray(6).map((byte, index) => byte ^ frame[2 + (index % 4)]);
    socket.write(Buffer.concat([Buffer.from([0x81, message.length]), message]));
  });
});

server.listen(process.env.PORT, "::1");
