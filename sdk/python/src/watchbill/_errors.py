from typing import Any, Literal


class WatchbillError(Exception):
    """The base of the errors that this package raises."""


class Unreachable(WatchbillError):
    """Watchbill did not answer in time, so the tool did not run."""


class RequestFailed(WatchbillError):
    """Watchbill turned the request itself down: a wrong token, say, or a call id used with other arguments."""

    def __init__(self, status: int, message: str) -> None:
        # Everything goes to the base class, so that the error survives pickling on its way out of a worker process.
        super().__init__(status, message)
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return f"Watchbill answered {self.status}: {self.message}"


class Refused(WatchbillError):
    """Policy or a person said no, or nobody answered in time. Its text is written for a model to read."""

    def __init__(
        self,
        tool: str,
        decision: Literal["block", "revise"],
        cause: Literal["policy", "person", "expired"],
        reason: str,
    ) -> None:
        super().__init__(tool, decision, cause, reason)
        self.tool = tool
        self.decision = decision
        self.cause = cause
        self.reason = reason

    def __str__(self) -> str:
        advice = "Change the call before you try again." if self.decision == "revise" else "Do not repeat this call."
        return f"The call to {self.tool} was refused. {advice} Reason: {self.reason}"


class ToolFailed(WatchbillError):
    """A call with this id has already run and failed. `output` is what was reported then."""

    def __init__(self, tool: str, output: Any) -> None:
        super().__init__(tool, output)
        self.tool = tool
        self.output = output

    def __str__(self) -> str:
        return f"This call to {self.tool} has already run, and failed: {self.output}"


class OutcomeUnknown(Exception):
    """Raise this in a tool that cannot tell whether its effect happened. A person is asked, and `guard` waits."""
