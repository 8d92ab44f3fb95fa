"""Sends the requests of http.client, and so of urllib, through the network policy. Sockets fail at once."""

import io
import socket

from . import host
from .imports import after_import


class Exchange:
    """Stands in for a connection's socket: takes a request as bytes, and gives the answer as bytes."""

    def __init__(self, origin):
        self.origin, self.sent = origin, io.BytesIO()

    def sendall(self, data):
        self.sent.write(data)

    def settimeout(self, seconds):
        pass

    def close(self):
        pass

    def send_request(self):
        from http.client import parse_headers

        request, self.sent = self.sent, io.BytesIO()
        request.seek(0)
        method, target, _ = request.readline().decode("latin-1").split(" ")
        headers = parse_headers(request)
        body = b"".join(chunks(request)) if headers["transfer-encoding"] == "chunked" else request.read()
        # Where a browser lets a script set User-Agent, that makes the request need a preflight.
        kept = [header for header in headers.items() if header[0].lower() != "user-agent"]
        url = self.origin + target if target.startswith("/") else target
        status, reason, headers, body = host.call("http", {"url": url, "method": method, "headers": kept}, body)
        lines = [f"HTTP/1.1 {status} {reason}", *(f"{name}: {value}" for name, value in headers), "", ""]
        self.answer = "\r\n".join(lines).encode("latin-1") + body

    def makefile(self, mode):
        return io.BufferedReader(io.BytesIO(self.answer))


def chunks(stream):
    while size := int(stream.readline(), 16):
        yield stream.read(size)
        stream.readline()


def adapt_client(client):
    def connect(self):
        name = f"[{self.host}]" if ":" in self.host else self.host
        self.sock = Exchange(f"{'https' if self.default_port == 443 else 'http'}://{name}:{self.port}")

    def request(self, *arguments, **options):
        send_request(self, *arguments, **options)
        # urllib turns a failure into a URLError only if it comes while sending.
        self.sock.send_request()

    def getresponse(self):
        if self.sock and self.sock.sent.tell():
            self.sock.send_request()
        return get_response(self)

    connection = client.HTTPConnection
    send_request, get_response = connection.request, connection.getresponse
    connection.connect, connection.request, connection.getresponse = connect, request, getresponse
    client.HTTPSConnection.connect = connect


def no_sockets(*arguments, **options):
    raise OSError("Sockets cannot be opened in the browser. HTTP works, by urllib or requests.")


def adapt_browser(webbrowser):
    """As on a machine without a display."""
    webbrowser.open = webbrowser.open_new = webbrowser.open_new_tab = lambda *arguments, **options: False


def install():
    after_import("webbrowser", adapt_browser)
    after_import("http.client", adapt_client)
    socket.getaddrinfo = socket.gethostbyname = no_sockets
    for method in ("bind", "connect", "connect_ex", "sendto"):
        setattr(socket.socket, method, no_sockets)
