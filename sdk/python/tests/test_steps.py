import pytest
from watchbill._steps import Run, drive


def test_a_coroutine_from_a_sync_tool_is_an_error_and_not_a_result():
    async def pay():
        raise AssertionError("It ran.")

    def steps():
        return (yield Run(None, lambda: pay()))

    with pytest.raises(TypeError, match="async def"):
        drive(steps())
