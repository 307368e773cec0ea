import os
import re
from dataclasses import dataclass, field

from ._errors import WatchbillError


@dataclass(frozen=True)
class Connection:
    url: str
    token: str = field(repr=False)
    agent: str | None

    def naming(self, session: str) -> dict[str, str]:
        return {"session": session} if self.agent is None else {"session": session, "agent": self.agent}


def connect(url: str | None, token: str | None, agent: str | None) -> Connection:
    url = url or os.environ.get("WATCHBILL_URL") or "http://127.0.0.1:3000"
    token = (os.environ.get("WATCHBILL_TOKEN", "") if token is None else token).strip()
    if not re.fullmatch(r"https?://[^\s@?#/]+(/[^\s?#]*)?", url):
        raise WatchbillError("WATCHBILL_URL must be an http or https address, with no credentials or query.")
    if not re.fullmatch(r"[!-~]+", token):
        raise WatchbillError("Set WATCHBILL_TOKEN to the agent's token, from the console's Connect an agent page.")
    return Connection(url.rstrip("/"), token, agent)
