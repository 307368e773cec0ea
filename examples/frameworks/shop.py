"""What the examples share: the shop's books, the staff's instructions and the model's address."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

MODEL = os.environ["MODEL_NAME"]
BASE_URL = os.environ["MODEL_BASE_URL"]
# A local server needs no key, but the OpenAI client refuses to start without one.
API_KEY = os.environ.get("MODEL_API_KEY", "unused")

LEDGER = Path(os.environ.get("REFUND_LEDGER", "refunds.jsonl"))

CLERK = "You are the shop's refund clerk. Refund orders with the refund tool, then say what was really paid."
LEAD = "You lead the shop's support desk. Hand each refund to the clerk, then tell the customer what came of it."
WRITER = "You write to the shop's customers. Tell them in one sentence what the clerk did."


def refund_id(args: Mapping[str, object]) -> str:
    """Work that starts over asks for its refund again. Under the same id, it gets the first answer and pays nothing."""
    return f"refund {args['order']} {args['amount']}"


def pay_back(order: str, amount: float) -> str:
    """Stand in for a payment provider: each payment is a line in the ledger."""
    with LEDGER.open("a", encoding="utf-8") as ledger:
        print(json.dumps({"order": order, "amount": amount}), file=ledger)
    return f"Refunded {amount:g} on order {order}."
