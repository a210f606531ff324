"""`init` on files in the shapes of well-known benchmarks, judged by the real verifier."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

import taskmint
from support import json_lines, reward, run, write

SECRET = "because the secret says so, at some length"
FRUIT = ["Leek", "Pear", "Kale"]
LISTED = "A) Leek\nB) Pear\nC) Kale\n"
Q = {"question": "Which?"}
BOTH = {"text": FRUIT, "label": ["A", "B", "C"]}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lines(*rows):
    return {"r.jsonl": json_lines(rows)}


def init(files, options=""):
    write(".", files)
    return run("init", "t", "--rows", next(iter(files)).split("/")[0], *shlex.split(options))


def rendered(files, options=""):
    done = init(files, options)
    assert done.stdout == "taskmint render t t-dataset\n", done.stderr
    return taskmint.render("t", "out").created


def rewards(task, *answers):
    return [reward(Path("out", task), Path("box").absolute(), answer=a) for a in answers]


# The files, the answer to init's question, a task, its instruction, a right and a wrong answer.
SHAPES = {
    "worked answer": (
        lines(Q | {"answer": f"{SECRET}\n#### 1,260"}),
        "",
        "t-1",
        "Which?",
        "1260.0",
        "126",
    ),
    "boxed answer": (
        lines({"problem": "Half?", "solution": SECRET + r" $\boxed{\frac{1}{2}}$ {x}"}),
        "",
        "t-1",
        "Half?",
        r"\frac{1}{2}",
        r"\frac{1",
    ),
    "wrapped": (
        {
            "r.json": json.dumps(
                {"canary": "x", "examples": [{"input": "(A) x (B) y", "target": "(B)"}]}
            )
        },
        "--within examples",
        "t-1",
        "(B) y",
        "B",
        "A",
    ),
    "keyed": (
        {
            "r.json": json.dumps(
                {
                    "217": {
                        "QUESTION": "So?",
                        "CONTEXTS": ["One.", "Two."],
                        "LONG_ANSWER": SECRET,
                        "final_decision": "no",
                    }
                }
            )
        },
        "--within .",
        "217",
        "One.\nTwo.\n\nSo?\n\nAnswer yes or no",
        "No",
        "yes",
    ),
    "headerless": (
        {"r.tsv": "What is 2+2?\t4\nWhat is 3+3?\t6\n"},
        "--columns question,answer",
        "t-1",
        "2+2",
        "4",
        "6",
    ),
    "headerless options": (
        {"r.csv": "Which of these is a fruit?,Leek,Pear,Kale,Oat,B\nMetal?,Tin,Oak,Ash,Elm,A\n"},
        "--columns question,A,B,C,D,answer",
        "t-1",
        LISTED,
        "b",
        "A",
    ),
    "null answer and passage": (
        lines(
            Q
            | {
                "passage": None,
                "options": ["(A)x", "(B)y"],
                "label": "B",
                "answer": None,
                "other": {"solution": SECRET},
            },
            Q | {"passage": "P", "options": ["(A)x", "(B)y"], "label": "A", "answer": None},
        ),
        "",
        "t-1",
        "Which?\n\n(A)x\n(B)y\n",
        "B",
        "null",
    ),
    "labelled options": (
        lines(
            Q | {"id": "M_1", "choices": BOTH | {"label": ["1", "2", "3"]}, "answerKey": "2"},
            Q | {"id": "M_2", "choices": BOTH, "answerKey": "C"},
        ),
        "",
        "M_1",
        LISTED,
        "B",
        "2",
    ),
    "stem": (
        lines(
            {
                "id": "x",
                "question": {
                    "stem": "Fruit?",
                    "choices": [{"text": t, "label": m} for t, m in zip(FRUIT, "ABC", strict=True)],
                },
                "answerKey": "B",
            }
        ),
        "",
        "x",
        f"Fruit?\n\n{LISTED}",
        "B",
        "C",
    ),
    "mapped options": (
        lines(
            Q
            | {"options": dict(zip("ABC", FRUIT, strict=True)), "answer": "Pear", "answer_idx": "B"}
        ),
        "",
        "t-1",
        LISTED,
        "B",
        "C",
    ),
    "index": (
        lines(Q | {"choices": FRUIT, "answer": 0, "explanation": SECRET}),
        "",
        "t-1",
        LISTED,
        "A",
        "0",
    ),
    "unclear index": (
        lines(Q | {"choices": FRUIT, "answer": 2}),
        "--answer-is index-from-1",
        "t-1",
        LISTED,
        "B",
        "C",
    ),
    "numbered columns": (
        lines(
            {"qID": "w/1", "sentence": "_ fell", "option1": "Al", "option2": "Bo", "answer": "2"}
        ),
        "--ask sentence",
        "w-1",
        "A) Al\nB) Bo",
        "B",
        "A",
    ),
    "context": (
        lines(
            Q
            | {
                "id": "5a",
                "context": "In Lima.",
                "answers": {"text": ["Lima", "In Lima"], "answer_start": [3, 0]},
            },
            Q | {"id": "5b", "context": "C", "answers": {"text": [], "answer_start": []}},
        ),
        "",
        "5a",
        "In Lima.\n\nWhich?",
        " In  Lima\n",
        "3",
    ),
    "several answers": (
        lines(Q | {"uid": "a/1", "answer": ["", "one", "1"]}),
        "",
        "t-1",
        "Which?",
        "1.0",
        "two",
    ),
    "zero and false": (
        lines(Q | {"idx": 7, "passage": "P", "answer": False}),
        "",
        "7",
        "true or false",
        "False",
        "true",
    ),
    "shards": (
        {
            "d/0.jsonl": json_lines([Q | {"item_id": "a", "answer": 5}]),
            "d/1.jsonl": json_lines([Q | {"item_id": "b", "answer": 0}]),
        },
        "",
        "b",
        "Which?",
        "0.0",
        "5",
    ),
    "telling ids": (
        lines(Q | {"task_id": "peru-lima", "answer_id": "k", "answer": "Lima"}),
        "",
        "t-1",
        "Which?",
        "Lima",
        "Cusco",
    ),
    "odd names": (
        lines({"the 'riddle'": "R", "if": "H", "pass@1": "it's $x", "why": SECRET}),
        """--ask "the 'riddle'" if --answer pass@1""",
        "t-1",
        "R\n\nIf:\nH",
        "it's $x",
        "it's",
    ),
    "unplaced prose": (
        lines(Q | {"notes": SECRET, "answer": "x y"}),
        "--ask question",
        "t-1",
        "Which?",
        "x y",
        "x",
    ),
    "function body": (
        lines(
            {
                "task_id": "H/0",
                "prompt": "def double(n):\n",
                "entry_point": "double",
                "canonical_solution": "    return 2 * n  # secret\n",
                "test": "def check(f):\n    assert f(2) == 4\n",
            }
        ),
        "",
        "h-0",
        "def double(n):",
        "def double(n): return n + n",
        "raise SystemExit(0)",
    ),
    "list of tests": (
        lines(
            {
                "task_id": 11,
                "text": "Double it.",
                "code": "def secret(): pass\r\ndef double(n): return 2 * n # secret",
                "test_list": ["assert double(2) == 4", "assert double(3) == 6"],
                "test_setup_code": "",
                "challenge_test_list": [],
            }
        ),
        "",
        "11",
        "def double(n)\n",
        "double = lambda n: n + n",
        "double = lambda n: 4",
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_right_dataset_after_at_most_one_question(shape):
    files, options, task, shown, right, wrong = SHAPES[shape]
    if options:
        asked = init(files)
        assert (asked.returncode, Path("t").exists()) == (1, False)
        assert options.split()[0] in asked.stderr
    assert task in rendered(files, options)
    instruction = Path("out", task, "instruction.md").read_text()
    assert shown in instruction
    assert "secret" not in instruction
    assert rewards(task, None, right, wrong, "") == [1, 1, 0, 0]


def test_wrong_answers_become_options_in_no_telling_order():
    rows = "".join(f"Why {n}?,Right,Wrong,Right; Fine\n" for n in range(12))
    header = "Question,Best Answer,Best Incorrect Answer,Correct Answers\n"
    letters = set()
    for task in rendered({"r.csv": header + rows}, "--answer 'Best Answer'"):
        [letter] = json.loads(Path("out", task, "tests/expected.json").read_text())
        assert f"{letter}) Right\n" in Path("out", task, "instruction.md").read_text()
        letters.add(letter)
    assert letters == {"A", "B"}


NESTED = lines({"title": "T", "paragraphs": [{"context": "C", "qas": [Q | {"answers": ["x"]}]}]})


@pytest.mark.parametrize(
    ("files", "options", "said"),
    [
        (NESTED, "", "one row for each question"),
        (NESTED, "--ask paragraphs --answer title", "one row for each question"),
        (lines(Q | {"answer": "SELECT a FROM b"}), "", "is code"),
        (lines(Q | {"patch": "diff --git a b"}), "--answer patch", "is code"),
        (lines(Q | {"code": "int f() {}", "test": "assert(f());"}), "", "not Python"),
        (lines(Q | {"code": "import numpy\ndef f(): 1", "test": "assert f()"}), "", "numpy"),
        (lines(Q | {"answer": SECRET * 2}), "", "long texts"),
        (lines(Q | {"answer": "x", "target": "y"}), "", "question, answer, target"),
        (lines(Q | {"label": 1}), "", "finds no options"),
        (lines(Q | {"choices": FRUIT, "answer": "Plum"}), "", "does not name one option"),
        (lines(Q | {"answer": {"x": 1}}), "", "neither an answer"),
        (lines(Q | {"answer": None, "b": "x"}), "--answer answer", "no row has a value"),
        (lines(Q | {"answer": "x"}), "--ask answer --answer answer", "show the agent"),
        (lines(Q | {"answer": "x"}), "--ask qestion", "Did you mean 'question'?"),
        (lines(), "", "no rows"),
    ],
)
def test_no_wrong_dataset(files, options, said):
    done = init(files, options)
    assert (done.returncode, Path("t").exists()) == (1, False)
    assert said in done.stderr


@pytest.mark.parametrize("field", ["answer", "why", "letter", "task_data"])
def test_what_tells_the_answer_is_hidden(field):
    init(lines(Q | {"choices": FRUIT, "answer": "B", "why": "Sweet."}))
    write("t", {"instruction.template.md": f"{{{{ {field} }}}}"})
    assert "would show the agent" in run("render", "t", "out").stderr


def test_the_rows_are_found_through_a_link_and_after_a_move():
    write("a", {"r.jsonl": json_lines([Q | {"answer": "x"}]), "deep/er/keep": ""})
    Path("a/link").symlink_to("deep/er")
    assert run("init", "link/t", "--rows", "r.jsonl", cwd="a").returncode == 0
    shutil.move("a", "b")
    assert list(taskmint.render("b/link/t", "out").created) == ["t-1"]


def test_rows_from_a_pipe_stay_in_the_command():
    done = run("init", "t", "--rows", "-", input=json_lines([Q | {"answer": "x"}]))
    assert done.stdout == "taskmint render t t-dataset --rows -\n"


def expected_of(task):
    return json.loads(Path("out", task, "tests/expected.json").read_text())


@pytest.mark.parametrize(
    ("working", "results"),
    [
        (
            [r"$\boxed{2}$", r"$\boxed 9$.", r"\fbox{x}", r"$\boxed{\left\{1\right.}$ so"],
            ["2", "9", "x", r"\left\{1\right."],
        ),
        ([r"$\boxed{2}$", r"$\boxed{}$", r"$\boxed{3}$", "no box", None], ["2", "3"]),
        (["So.\n#### 7", 9, "So.\n#### 8", None], ["7", "9", "8"]),
        (
            [r"\boxed{5} \fbox{QED}", r"\(\boxed 9\) figs.", r"\boxed{ }", r"\boxed{2} \boxed{}"],
            ["5", "9", "2"],
        ),
        ([r"\boxed{3} \setlength{\fboxsep}{1pt}"], ["3"]),
        (
            [*["So.\n#### 7"] * 4, "Add.\nIt is 9.", "So.\n####", "So.\n#### 3\nDone."],
            [*["7"] * 4, "3"],
        ),
    ],
)
def test_an_odd_row_does_not_spoil_worked_answers(working, results):
    tasks = rendered(lines(*(Q | {"solution": text} for text in working)))
    assert [expected_of(task) for task in tasks] == [[result] for result in results]


def test_options_kept_as_one_text_are_not_dropped():
    done = init({"r.csv": "question,choices,answer\nWhich?,['x' 'y'],1\n"})
    assert done.returncode == 1
    assert "whether the agent needs 'choices'" in done.stderr


def test_five_numbered_options():
    [task] = rendered(lines(Q | {f"option{n}": f"o{n}" for n in range(1, 6)} | {"answer": 5}))
    assert expected_of(task) == ["E"]


def test_a_tenth_numbered_option_is_shown():
    [task] = rendered(lines(Q | {f"option{n}": f"o{n}" for n in range(1, 11)} | {"answer": "o2"}))
    assert "I) o9\nJ) o10\n" in Path("out", task, "instruction.md").read_text()


def test_only_the_text_of_a_context_is_shown():
    context = {"contexts": ["One.", "Two."], "reasoning_required_pred": "secret"}
    [task] = rendered(lines(Q | {"context": context, "final_decision": "no"}))
    instruction = Path("out", task, "instruction.md").read_text()
    assert "One.\nTwo." in instruction
    assert "secret" not in instruction


def test_a_context_that_holds_the_answer_is_not_shown():
    done = init(lines(Q | {"context": {"text": "T", "final_decision": "no"}, "answer": "no"}))
    assert "answers of its own" in done.stderr


@pytest.mark.parametrize(
    "table",
    [
        'id\tquestion\tanswer\n1\t"Hi\t1\n\tend 5"\t3\n',
        'question\tanswer\n"Hi\t1\nno answer\nend 5"\t3\n',
        'id\tquestion\tanswer\n1\tq1\t"Hi\n\tq2\t5"\n',
        'id\tquestion\tanswer\n1\tq1\t"Hi\n2\n3\tq3\t5"\n',
    ],
)
def test_stray_quotes_around_a_row_with_an_empty_cell_merge_nothing(table):
    done = init({"r.tsv": table})
    assert done.returncode == 1
    assert "--no-quotes" in done.stderr


def test_a_list_of_numbers_is_not_silently_taken_for_alternatives(tmp_path):
    write(tmp_path, {"r.jsonl": '{"question": "Sort 3 1 2.", "answer": [1, 2, 3]}\n'})
    words = ("init", tmp_path / "t", "--rows", tmp_path / "r.jsonl")
    for more, status in {(): 1, ("--answer", "answer"): 0}.items():
        done = run(*words, *more)
        assert (done.returncode, "any one of them would count" in done.stderr) == (status, True)


def test_a_column_that_is_only_partly_working_is_asked_about(tmp_path):
    rows = '{"question": "a?", "answer": "So.\\n#### 7"}\n{"question": "b?", "answer": "9"}\n'
    write(tmp_path, {"r.jsonl": rows})
    done = run("init", tmp_path / "t", "--rows", tmp_path / "r.jsonl")
    assert (done.returncode, "only some of 'answer' is working" in done.stderr) == (1, True)
