"""Stops and notes any attempt to leave this machine. Python imports this file at start-up, from PYTHONPATH."""

import os
import sys
from typing import Any

LOOPBACK = {"127.0.0.1", b"127.0.0.1"}


def keep_to_loopback(event: str, args: tuple[Any, ...]) -> None:
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in LOOPBACK:
        # Telemetry swallows its own errors, so raising alone would go unseen.
        with open(os.environ["STRAY_HOSTS"], "a", encoding="utf-8") as strays:
            print(host, file=strays)
        raise OSError(f"{host} is not on loopback")


sys.addaudithook(keep_to_loopback)
