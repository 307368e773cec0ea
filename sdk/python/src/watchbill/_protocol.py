"""The life of one guarded call: ask, wait, claim, run, report."""

import functools
import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._call import Call
from ._connection import Connection
from ._errors import OutcomeUnknown, Refused, RequestFailed, ToolFailed, WatchbillError
from ._json import as_text, to_json
from ._requests import FOREVER, POLL_SECONDS, log, request
from ._steps import Run, Sleep, Steps

_OUTPUT_BYTES = 1024 * 1024
# JSON spends at most six bytes on a character.
_EXCERPT_CHARS = _OUTPUT_BYTES // 8
_BREATH = Sleep(0.25)


@dataclass(frozen=True)
class Proposal:
    connection: Connection
    session: str
    call_id: str
    tool: str
    args: dict[str, Any]


def ask(proposal: Proposal, patience: float) -> Steps[dict[str, Any]]:
    body = {"callId": proposal.call_id, "tool": proposal.tool, "args": proposal.args}
    state = yield from request(
        proposal.connection, "/gate", proposal.connection.naming(proposal.session) | body, patience
    )
    if "decision" not in state:
        raise RequestFailed(200, "something other than a decision. Check WATCHBILL_URL.")
    return state


def see_through(
    proposal: Proposal, state: dict[str, Any], tool: Callable[[dict[str, Any]], Any], report_for: float
) -> Steps[tuple[Call, Any] | Refused]:
    """A refusal is returned, to tell it from one that a guarded call inside the tool raises."""
    connection, path = proposal.connection, f"/gate/{state['id']}"
    while state["result"] is None:
        if state["decision"] in ("block", "revise"):
            return Refused(proposal.tool, state["decision"], state["cause"], state["reason"])
        if state["decision"] != "approve":
            log.info("%s is waiting for a person: %s", proposal.tool, state["reason"])
            state = yield from _wait(connection, path)
            continue
        state = yield from request(connection, f"{path}/claim", {"claimKey": str(uuid.uuid4())}, FOREVER)
        if not state["granted"]:
            if state["result"] is None:
                yield _BREATH
            continue
        call = _call_of(state)
        try:
            return call, (yield from _run(connection, call, tool, report_for))
        except OutcomeUnknown as doubt:
            yield from request(connection, f"{path}/result", _unknown(doubt), FOREVER)
            state = yield from _wait(connection, path)
    if not state["result"]["ok"]:
        raise ToolFailed(proposal.tool, state["result"]["output"])
    return _call_of(state), state["result"]["output"]


def _call_of(state: dict[str, Any]) -> Call:
    return Call(state["id"], state["runId"], state["args"], state["edited"], state["reason"])


def _wait(connection: Connection, path: str) -> Steps[dict[str, Any]]:
    while True:
        state = yield from request(connection, f"{path}?waitSeconds={POLL_SECONDS}", None, FOREVER)
        if state["decision"] != "escalate" or state["result"] is not None:
            return state
        yield _BREATH


def _run(connection: Connection, call: Call, tool: Callable[[dict[str, Any]], Any], report_for: float) -> Steps[Any]:
    try:
        output = yield Run(call, functools.partial(tool, call.args))
    except (OutcomeUnknown, GeneratorExit):
        raise
    except Exception as error:
        yield from _report(connection, call, {"ok": False, "output": _describe(error)}, report_for)
        raise
    except BaseException as interruption:
        # Cancelled or interrupted midway: the effect may or may not have happened.
        yield from _report(connection, call, _unknown(interruption), 0)
        raise
    yield from _report(connection, call, {"ok": True, "output": _reportable(output)}, report_for)
    return output


def _report(connection: Connection, call: Call, result: dict[str, Any], patience: float) -> Steps[None]:
    """Never fails, because the tool has run and its caller must hear how that went."""
    path = f"/gate/{call.id}/result"
    try:
        try:
            yield from request(connection, path, result, patience)
        except RequestFailed as failure:
            if failure.status not in (400, 413):
                raise
            yield from request(connection, path, result | {"output": _excerpt(result["output"])}, patience)
    except WatchbillError as failure:
        log.warning("The result of call %s was not recorded. %s", call.id, failure)
    except GeneratorExit:
        raise
    except BaseException:
        if patience > 0:
            yield from _report(connection, call, result, 0)
        raise


def _unknown(error: BaseException) -> dict[str, Any]:
    return {"ok": False, "unknown": True, "output": _describe(error)}


def _describe(error: BaseException) -> str:
    return _excerpt(f"{type(error).__name__}: {error}")


def _reportable(output: Any) -> Any:
    try:
        value = to_json(output, "output")
    except Exception:
        return _excerpt(output)
    return value if len(json.dumps(value)) <= _OUTPUT_BYTES else _excerpt(value)


def _excerpt(output: Any) -> str:
    text = as_text(output)
    if len(text) > _EXCERPT_CHARS:
        text = f"{text[:_EXCERPT_CHARS]}… (cut from {len(text)} characters)"
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()
