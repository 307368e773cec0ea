"""Put an agent's tools behind Watchbill's gate."""

from ._call import Call, current_call
from ._errors import OutcomeUnknown, Refused, RequestFailed, ToolFailed, Unreachable, WatchbillError
from ._guard import guard
from ._session import Session, session

__all__ = [
    "Call",
    "OutcomeUnknown",
    "Refused",
    "RequestFailed",
    "Session",
    "ToolFailed",
    "Unreachable",
    "WatchbillError",
    "current_call",
    "guard",
    "session",
]
