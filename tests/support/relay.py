"""Stands between a reader and a real RTSP server, and gives that server the faults of cheap cameras and networks."""

import socket
import threading
from contextlib import contextmanager, suppress


@contextmanager
def relay(port, tamper=lambda packet: packet, rename=None, on_port=0):
    """Yields its port, for one connection. `tamper` changes an RTP packet, or loses it by returning None.

    `rename` is a pair of texts of one length: the reader's, and the server's.
    """
    ours, theirs = rename or (b"", b"")

    def ask(reader, server):
        with suppress(OSError):
            while data := reader.recv(65536):
                server.sendall(data.replace(ours, theirs))
            server.shutdown(socket.SHUT_RDWR)

    def answer():
        with suppress(OSError), listener.accept()[0] as reader, socket.create_connection(("127.0.0.1", port)) as server:
            threading.Thread(target=ask, args=(reader, server), daemon=True).start()
            with server.makefile("rb") as answers:
                while first := answers.read(1):
                    reader.sendall(_packet(answers, tamper) if first == b"$" else _text(first, answers, theirs, ours))
            reader.shutdown(socket.SHUT_RDWR)

    with socket.create_server(("127.0.0.1", on_port)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        yield listener.getsockname()[1]


def restamped(change):
    """`change` gets a packet's timestamp in seconds since the first, and gives the one to send."""
    first = []

    def tamper(packet):
        first[:] = first or [int.from_bytes(packet[4:8])]
        stamp_s = (int.from_bytes(packet[4:8]) - first[0]) % 2**32 / 90000
        return packet[:4] + (round(first[0] + 90000 * change(stamp_s)) % 2**32).to_bytes(4) + packet[8:]

    return tamper


def _packet(answers, tamper):
    head = answers.read(3)
    packet = answers.read(int.from_bytes(head[1:]))
    packet = tamper(packet) if head[:1] == b"\0" else packet
    return b"$" + head + packet if packet else b""


def _text(text, answers, old, new):
    while not text.endswith(b"\r\n\r\n") and (line := answers.readline()):
        text += line
    length = text.partition(b"Content-Length: ")[2].partition(b"\r")[0]
    return (text + answers.read(int(length or 0))).replace(old, new)
