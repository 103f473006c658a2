"""What comes first, in memories of an ordinary size."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.harness import replied, said

CHATTER = [
    "I repotted the ferns on the balcony.",
    replied("Noted."),
    "Can you draft a message to the plumber?",
    replied("Sure, here is a draft that asks him to look at the boiler."),
    "Thanks!",
    replied("You're welcome."),
]


def ago(days):
    return (datetime.now(UTC) - timedelta(days)).isoformat()


async def first(api, query, **input):
    return (await api.found(query, **input))[0]


@pytest.mark.parametrize("around", [0, 1, 5, 25])
async def test_a_direct_match_of_any_kind_comes_before_its_neighbours(api, session, around):
    matches = {
        "When does my passport expire?": said("My passport expires in October."),
        "which port does the proxy use": replied("The proxy listens on port 8443."),
        "favourite tea": {"type": "NOTE", "content": "The user's favourite tea is oolong."},
        "disk quota": {"type": "OBSERVATION", "role": "AGENT", "content": "Disk quota exceeded"},
        "Do I own a pet?": said("We adopted a beagle puppy."),
    }
    for match in matches.values():
        await session.store(*CHATTER * (around // 5), match, *CHATTER[1 : 1 + around])
    await api.settle()
    for query, match in matches.items():
        assert await first(api, query) == match["content"]


async def test_the_answer_to_a_matching_question_is_found_with_it(api, session):
    asked = replied("Which school does your daughter go to?")
    await session.store(*CHATTER, asked, "Lindenhof, since the autumn.", *CHATTER[2:])
    await api.settle()
    assert "Lindenhof, since the autumn." in await api.found("my daughter's school", limit=2)


async def test_how_much_finds_a_price_that_shares_no_word(api, session):
    flat = "Our new flat is by the river, at 980 euros a month."
    await session.store(*CHATTER, flat, replied("Congratulations! Keep a copy of the lease."))
    await api.settle()
    assert await first(api, "How much is my rent?") == flat


async def test_a_named_speaker_counts_but_not_above_the_match_itself(api, session):
    await session.store(
        said("I play the cello.", speaker="Ana"),
        said("I play the drums.", speaker="Bo"),
        said("Careful, Ana can't eat walnuts, she has an allergy.", speaker="Bo"),
        said("Okay!", speaker="Ana"),
    )
    await api.settle()
    assert await first(api, "What does Ana play?") == "I play the cello."
    assert await first(api, "What does Bo play?") == "I play the drums."
    assert "walnuts" in await first(api, "Does Ana have an allergy?")


async def test_an_event_that_is_not_embedded_yet_is_found_first_by_its_words(api, session, db):
    await session.store(*CHATTER, "The pottery oven is broken.")
    await api.settle()
    async with db.transaction():
        # Holds the worker back from storing a vector.
        await db.execute("LOCK passages IN SHARE MODE")
        await session.say("The kiln arrives by lorry.")
        found = await api.search("kiln", "content similarity")
        assert found[0] == {"content": "The kiln arrives by lorry.", "similarity": None}
        assert found[0]["content"] not in await api.found("kiln", similarityThreshold=-1)


@pytest.mark.parametrize(
    ("query", "match", "others"),
    [
        ("北京", "我住在北京", ["我住在南京", "东北很冷"]),
        ("zoe cafe", "Zoë's café", ["Joe's diner", "A coffee shop"]),
        ("ŁÓDŹ", "We drove to Lodz", ["We drove to Warsaw"]),
        ("ERR_CONN_4012", "Failed with ERR_CONN_4012 again", ["ERR_CONN_4013", "err: conn 4012"]),
        ("getUserById", "Fix get_user_by_id first", ["Get the user by id", "getUserByName"]),
        ("os.path.join", "Use os.path.join here", ["Join the path of the os"]),
        ("1.4.2", "We shipped v1.4.2", ["We shipped v1.2.4", "We shipped 2.4.1"]),
        ("C++", "I write C++ daily", ["I write C daily", "I write C# daily"]),
        ("The Who", "I saw The Who live", ["I saw a band"]),
    ],
)
async def test_keywords_are_matched_in_any_script_and_spelling(api, session, query, match, others):
    await session.store(*others, match, *CHATTER)
    await api.settle()
    assert await first(api, query) == match


async def test_the_passage_that_holds_a_fact_is_shown_wherever_it_lies(api, session):
    # Wide spacing makes the message long without giving the embedder much to read.
    filler = ("Nothing happened on the ward." + " " * 2000) * 50
    text = f"{filler}The safe opens with heron 7731.{filler * 9}The spare key is under the gnome."
    await session.store(text, "hi")
    for _ in ("by its words", "and once embedded"):
        assert "The spare key is under the gnome." in await first(api, "where is the spare key")
        assert "heron 7731" in await first(api, "heron 7731")
        assert await first(api, "hi") == "hi"
        await api.settle()


async def test_a_phrase_is_shown_whole_even_where_passages_meet(api, session):
    words = [f"w{n}" for n in range(400)]
    await session.say(" ".join(words))
    await api.settle()
    for start in range(150, 175, 2):
        phrase = " ".join(words[start : start + 6])
        assert phrase in await first(api, phrase)


async def test_a_word_at_the_end_of_a_huge_query_counts(api, session):
    await session.store(*CHATTER, "The zeppelin is moored.")
    await api.settle()
    query = " ".join(f"x{n}" for n in range(140_000)) + " zeppelin"
    assert await first(api, query) == "The zeppelin is moored."


async def test_a_month_in_the_query_picks_among_equal_events(api, session):
    text = "We went on holiday to the coast."
    await session.store(*(said(text, timestamp=f"{y}-03-12T10:00:00Z") for y in (2019, 2021, 2024)))
    await api.settle()
    for year in (2019, 2021, 2024):
        found = await api.search(f"Holiday in March {year}", "timestamp", sources=["EVENT"])
        assert len(found) == 3
        assert found[0]["timestamp"].startswith(str(year))


async def test_relative_dates_are_read_against_now_in_a_query(api, session):
    meals = {1: "I cooked risotto.", 7: "I cooked dal.", 40: "I cooked ramen yesterday."}
    await session.store(*(said(text, timestamp=ago(days)) for days, text in meals.items()))
    await api.settle()
    assert await first(api, "What did I cook yesterday?") == meals[1]
    assert await first(api, "What did I cook 41 days ago?") == meals[40]
    assert meals[7] in await api.found("What did I cook last week?", limit=2)


async def test_a_relative_date_in_an_event_is_read_against_its_time(api, session):
    await session.store(
        said("I ran a marathon last year.", timestamp="2022-06-01T10:00:00Z"),
        said("I ran a marathon two years ago.", timestamp="2022-09-01T10:00:00Z"),
    )
    await api.settle()
    assert await first(api, "marathon in 2021") == "I ran a marathon last year."
    assert await first(api, "marathon in 2020") == "I ran a marathon two years ago."


async def test_a_date_alone_does_not_outrank_the_subject(api, session):
    dentist = "My dentist appointment is at the Elm Street clinic."
    await session.store(said(dentist, timestamp=ago(20)), *CHATTER)
    await api.settle()
    assert await first(api, "Where is my dentist appointment today?") == dentist


@pytest.mark.parametrize("query", ["port 8080", "error 2021", "may I use the port"])
async def test_no_date_is_read_into_a_number_or_a_verb(api, session, query):
    await session.say("Error 2021 on port 8080.", timestamp="2021-05-03T10:00:00Z")
    [hit] = await api.search(query, "signals { name }", sources=["EVENT"])
    assert {"name": "date"} not in hit["signals"]


async def test_signals_add_up_and_results_descend(api, session):
    await session.store(*CHATTER, "The boiler was serviced.", replied("Good, the boiler is safe."))
    await session.close()
    results = await api.search("boiler", "source score signals { name value }")
    scores = [result["score"] for result in results]
    assert scores == sorted(scores, reverse=True)
    assert {result["source"] for result in results} == {"EVENT", "CHAIN"}
    for result in results:
        assert sum(s["value"] for s in result["signals"]) == pytest.approx(result["score"])
        assert {"meaning", "words"} <= {s["name"] for s in result["signals"]}


async def test_a_full_name_in_the_query_finds_what_its_owner_said_of_themselves(api, session):
    await session.store(
        said("Hi, Ana Silva! How is Ana today?", speaker="Bo"),
        said("Fine. I sold the hatchback.", speaker="Ana Silva"),
        said("Wow, Ana!", speaker="Bo"),
    )
    await api.settle()
    assert "hatchback" in await first(api, "What happened to Ana Silva's car?")


async def test_a_question_with_only_a_date_finds_that_day(api, session):
    await session.store(
        said("We talked about the ferry yesterday.", timestamp=ago(30)),
        said("The hedge needs trimming.", timestamp=ago(1)),
        *CHATTER,
    )
    await api.settle()
    assert await first(api, "What did we talk about yesterday?") == "The hedge needs trimming."


async def test_a_note_or_a_tools_output_comes_first_in_a_large_memory_too(api, session):
    talk = [
        event
        for n in range(60)
        for event in (f"I checked the deploy of build {n} today.", replied(f"Is build {n} fine?"))
    ]
    output = {"type": "OBSERVATION", "role": "AGENT", "content": "deploy failed: ERR_CONN_4012"}
    note = {"type": "NOTE", "content": "Deploys are frozen over Easter."}
    await session.store(*talk[:60], output, replied("Noted."), *talk[60:], note)
    await api.settle()
    assert await first(api, "ERR_CONN_4012") == output["content"]
    assert await first(api, "Which deploy failed?") == output["content"]
    assert await first(api, "When are deploys frozen?") == note["content"]
