"""Three weeks of an invented user, with a coding agent and a personal assistant."""

from dataclasses import dataclass

Event = dict[str, object]


@dataclass(frozen=True, slots=True)
class Scene:
    days_ago: float
    agent: str
    events: list[Event]


def user(text: str) -> Event:
    return {"type": "MESSAGE", "role": "USER", "content": text}


def reply(text: str) -> Event:
    return {"type": "MESSAGE", "role": "AGENT", "content": text}


def step(type: str, text: str, run: str, service: str) -> Event:
    metadata = {"execution_id": run, "origin_service": service}
    return {"type": type, "role": "AGENT", "content": text, "metadata": metadata}


SCENES = [
    Scene(
        21,
        "coder",
        [
            user("I work at Larkspur, and I'm building a billing service. I use Go and Postgres."),
            reply("Noted. What does the billing service need first?"),
            user("Invoices. We decided to store invoice amounts in cents, never as floats."),
            reply("Good call. I added an invoices table with a bigint amount_cents column."),
        ],
    ),
    Scene(
        19,
        "assistant",
        [
            user("I live in Paris and I love bouldering. Can you find me a bouldering gym?"),
            reply("There is a bouldering gym near Nation, open until 23:00, for 59 euros a month."),
            user("Book the Tuesday bouldering class for me and my sister Ines."),
            step("ACTION", "book_class(day='Tuesday', time='19:00', people=2)", "gym", "calendar"),
            reply("The bouldering class is booked for two, on Tuesdays at 19:00."),
        ],
    ),
    Scene(
        14,
        "coder",
        [
            user("The invoice export times out in production. Can you find out why?"),
            step("THOUGHT", "Timeouts under load suggest the connection pool.", "bug", "coder"),
            step("ACTION", "read_logs(service='billing', level='error')", "bug", "logs"),
            step("OBSERVATION", "Reading 3 log files", "bug", "logs"),
            step(
                "OBSERVATION", "ERR_POOL_4012: connection pool exhausted (size 10)", "bug", "logs"
            ),
            reply(
                "The export opened one connection for each invoice and drained the connection "
                "pool. I batched the queries, and the export now takes 4 seconds instead of 90."
            ),
            user("Great, let's keep the connection pool at 10 and ship the batching fix today."),
        ],
    ),
    Scene(
        10,
        "assistant",
        [
            user("Ines turns 30 on Saturday. Find a restaurant for her birthday dinner."),
            reply("How many people are coming to the birthday dinner, and is there any diet?"),
            user("Eight people. Ines is allergic to peanuts, and I don't like seafood."),
            step("ACTION", "reserve(day='Saturday', time='20:00', people=8)", "table", "calendar"),
            reply("The birthday dinner is booked for eight at 20:00, with a peanut-free menu."),
        ],
    ),
    Scene(
        5,
        "assistant",
        [
            user("Big news: I moved to Berlin. The flat is in Kreuzberg, at 1,250 euros a month."),
            reply("Congratulations! In Berlin you must register your address within 14 days."),
            user("Then book the address registration. I struggle with German paperwork."),
            reply("Your address registration is on Thursday at 09:40. Bring the lease."),
        ],
    ),
    Scene(
        0.1,
        "coder",
        [
            user("Failed payment webhooks get lost. I use Redis already, so can it retry them?"),
            step("ACTION", "run_tests(package='webhooks')", "retry", "ci"),
            step("OBSERVATION", "42 passed, 0 failed", "retry", "ci"),
            reply("Payment webhooks now retry 5 times through Redis, with exponential backoff."),
            user("Perfect. We will release the webhook retries in version 1.4 on Monday."),
        ],
    ),
]

QUESTIONS = [
    "Why was the invoice export slow?",
    "Does Ines have any allergies?",
    "ERR_POOL_4012",
    "How much is my rent?",
    "Where do I live?",
]
