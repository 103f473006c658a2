import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from bench.__main__ import main
from bench.chart import chart
from bench.pk import pk
from bench.results import Row, read_results

TURNS = [
    "My sourdough starter smells of acetone and the loaf won't rise.",
    "Feed the starter twice a day with rye flour, and the loaf will rise.",
    "By the way, I need a train from Lyon to Turin on Friday.",
    "The Friday train leaves Lyon at nine and reaches Turin at one.",
]


@pytest.fixture
def data(tmp_path):
    said = [{"dia_id": f"D1:{n}", "speaker": "Ines", "text": t} for n, t in enumerate(TURNS)]
    chat = [
        {"id": n, "role": "user", "content": text, "time_anchor": "May-02-2023"}
        for n, text in enumerate(TURNS)
    ]
    files = {
        "locomo.json": [
            {
                "sample_id": "tiny",
                "conversation": {
                    "session_1": said,
                    "session_1_date_time": "9:00 am on 2 May, 2023",
                },
                "qa": [{"question": "Which flour?", "category": 4, "evidence": ["D1:1"]}],
            }
        ],
        "beam/1/chat.json": [{"turns": [chat]}],
        "beam/1/probing_questions/probing_questions.json": {
            "travel": [{"question": "When is the train?", "source_chat_ids": [3]}]
        },
        "dialseg.json": [{"utterances": TURNS, "segments": [2, 2]}],
        "tiage/anno_dev.json": {"1": list(zip(TURNS, "0010", strict=True))},
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    return tmp_path


def test_a_run_scores_recall_and_chains_on_a_server_of_its_own(data):
    output = data / "results.json"
    run = CliRunner().invoke(main, [str(data), "--only", "recall,topics", "--json", str(output)])
    assert run.exit_code == 0, run.output
    results = read_results(output)
    assert [row.value for row in results["recall"]] == [1, 1]
    assert results["topics"][0].value == 0
    assert "Recall@10, BEAM" in run.output
    assert "BM25 alone" in ElementTree.fromstring(chart(results)).itertext()


def test_an_unknown_part_is_refused_with_the_choices(data):
    run = CliRunner().invoke(main, [str(data), "--only", "sped"])
    assert run.exit_code == 2
    assert "'sped'" in run.output and "speed" in run.output


def test_a_row_says_when_it_misses_its_target():
    assert "missed" in Row("slowdown", 3.1, at_most=3).cells()
    assert "missed" in Row("recall", 0.5, at_least=0.6).cells()
    assert "met" in Row("recall", 0.6, at_least=0.6).cells()


def test_pk_counts_a_missed_break_and_unchained_small_talk_as_errors():
    assert pk("aabb", "xxyy") == 0
    assert pk("aabb", "xxxx") == pytest.approx(1 / 3)
    assert pk("aabb", ["x", "x", "y", None]) == pytest.approx(1 / 3)
