"""Serves the bare repositories of a folder with Git's own HTTP backend.

Usage: git-server.py FOLDER ADDRESS PORT TOKEN. Reading `public.git` takes no token, and
`/moved/NAME` redirects to the same server under the name `elsewhere.test`. On port 443 it speaks
TLS, with the folder's `tls.pem` and `tls.key`.
"""

import base64
import os
import ssl
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

folder, address, port, token = sys.argv[1:]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        body = self.body()
        login = base64.b64decode(self.headers.get("Authorization", "")[len("Basic ") :]).decode()
        if path.startswith("/moved/"):
            return self.answer(302, [("Location", f"http://elsewhere.test:{port}{self.path[6:]}")])
        is_public = path.startswith("/public.git/") and "receive-pack" not in self.path
        if not is_public and login.partition(":")[2] != token:
            return self.answer(401, [("WWW-Authenticate", 'Basic realm="git"')])
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": folder,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "user",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        git = subprocess.run(["git", "http-backend"], input=body, env=env, stdout=subprocess.PIPE)
        head, _, content = git.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.answer(int(headers.pop("Status", "200")[:3]), headers.items(), content)

    do_POST = do_GET

    def body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def answer(self, status, headers, content=b""):
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(content))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    # The usual one looks up its own name, which no resolver here knows.
    def server_bind(self):
        self.socket.bind(self.server_address)


server = Server((address, int(port)), Handler)
if port == "443":
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(f"{folder}/tls.pem", f"{folder}/tls.key")
    server.socket = tls.wrap_socket(server.socket, server_side=True)
print("listening", flush=True)
server.serve_forever()
