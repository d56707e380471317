"""A web server on loopback, and a network in which nothing else can be reached."""

import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

from PIL import Image


def picture(colour="red", size=(60, 40), format="PNG"):
    return encoded(Image.new("RGB", size, colour), format)


def encoded(image, format, **options):
    file = BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def answer(status=200, body=b"", **headers):
    def respond(request):
        request.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                request.send_header(name.replace("_", "-"), str(value))
        request.end_headers()
        request.wfile.write(body)

    return respond


def drip(beginning):
    def respond(request):
        request.wfile.write(beginning)
        while True:
            request.wfile.write(b"x")
            time.sleep(0.02)

    return respond


class Server(ThreadingHTTPServer):
    """`pages` maps a path to its body, or to a function that answers the request."""

    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages, self.asked = {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        page = self.server.pages.get(self.path, answer(404))
        with suppress(OSError):
            (page if callable(page) else answer(body=page))(self)

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def log_message(self, *_):
        pass


class SealedNetwork:
    """Names resolve from `names` alone, and a connection to any but our servers is only noted."""

    def __init__(self, monkeypatch):
        self.names, self.dialled, self.servers = {}, [], []
        lookup, connect = socket.getaddrinfo, socket.socket.connect

        def look_up(host, port, *_, **__):
            known = self.names.get(host, [host])
            return [
                record
                for address in (known() if callable(known) else known)
                for record in lookup(address, port, 0, socket.SOCK_STREAM, 0, socket.AI_NUMERICHOST)
            ]

        def dial(sock, address):
            self.dialled.append(address[0])
            if address not in [server.server_address for server in self.servers]:
                raise ConnectionRefusedError
            connect(sock, address)

        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        monkeypatch.setattr(socket.socket, "connect", dial)

    def serve(self, tls=None):
        self.servers.append(Server(tls))
        return self.servers[-1]

    def close(self):
        for server in self.servers:
            server.shutdown()
            server.server_close()
