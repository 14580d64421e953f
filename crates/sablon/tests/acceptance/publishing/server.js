// A small app. `edition.txt` says which it is, and how it misbehaves.
const fs = require("node:fs");
const http = require("node:http");

const edition = fs.readFileSync("edition.txt", "utf8");
const notes = `${process.env.DATA_DIR}/notes`;
const read = () => (fs.existsSync(notes) ? fs.readFileSync(notes, "utf8") : "");
console.log(`${edition} is starting`);
if (edition === "crashing" || process.env.CRASH || read().includes("poison")) process.exit(3);

const routes = {
  "/": () => edition,
  "/slow": () => new Promise((resolve) => setTimeout(resolve, 300, edition)),
  "/notes": (query) => {
    if (query) fs.appendFileSync(notes, `${query}\n`);
    return read();
  },
  "/env": (query) => process.env[query] ?? "",
  "/has": (query) => `${fs.existsSync(query)}`,
  "/pid": () => `${process.pid}`,
  "/headers": (_, request) => JSON.stringify(request.headers),
  "/fetch": async (query) => (await fetch(query)).text(),
};

http
  .createServer(async (request, response) => {
    const [path, query] = request.url.split("?");
    response.statusCode = edition === "erring" ? 500 : 200;
    response.setHeader("set-cookie", ["cart=1; Domain=sablon.localhost", "__Host-sablon-session=x"]);
    response.end(await Promise.resolve(routes[path](query, request)).catch(String));
  })
  .listen(edition === "stubborn" ? 3456 : process.env.PORT);
