"""The starter's files. `write` fills in the words in capitals."""

SAMPLE_ROWS = """\
{"task_id": "change", "question": "Lunch costs $13. What is the change from $20?", "answer": "$7"}
{"task_id": "capital", "question": "What's the capital of Peru?", "answer": "Lima"}
"""
TASK_TOML = """\
schema_version = "1.4"
# The verifier has a container of its own, and gets only these files from the agent's.
artifacts = ["/app/FILE"]

[task]
# Each task is named <org>/<its id>.
name = "my-org/NAME"
description = "Answer a question."

[agent]
timeout_sec = 300.0

[verifier]
environment_mode = "separate"
timeout_sec = 60.0
"""
DATASET_TOML = """\
# taskmint lists every task, with its digest, in the rendered copy of this file.
[dataset]
name = "my-org/NAME"
"""
INSTRUCTION = "QUESTIONWrite your KIND, and nothing else, to `/app/FILE`.\n"
DOCKERFILE = "FROM python:3.12-slim\nWORKDIR /app\n"
SOLVE = "#!/bin/bash\nprintf '%s\\n' \"ANSWER\" > /app/FILE\n"
TEST = """\
#!/bin/bash
reward=0
if python3 /tests/check.py /app/FILE /tests/expected.json; then
  reward=1
fi
mkdir -p /logs/verifier
echo "$reward" > /logs/verifier/reward.txt
"""
CHECK_TEXT = r"""# Exits with 0 if the answer is one of the expected ones.
import json
import re
import sys
from decimal import Decimal
from pathlib import Path

NUMBER = r"[-+]?(([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d{1,4})?"


def meaning(answer):
    text = " ".join(str(answer).split())
    if re.fullmatch(NUMBER, text):
        return Decimal(text.replace(",", ""))
    # Case and brackets don't count in an option's letter, or in yes and no.
    if re.fullmatch(r"(?i)\(?[a-z]\)?|yes|no|maybe|true|false", text):
        return text.strip("()").lower()
    return text


given = meaning(Path(sys.argv[1]).read_text(encoding="utf-8-sig"))
expected = json.loads(Path(sys.argv[2]).read_bytes(), parse_float=str)
sys.exit(given == "" or given not in map(meaning, expected))
"""
CHECK_CODE = r"""# Exits with 0 if the tests, run after the answer's code, reach their end.
import json
import secrets
import subprocess
import sys
from pathlib import Path

code = Path(sys.argv[1]).read_text(encoding="utf-8-sig")
tests = json.loads(Path(sys.argv[2]).read_bytes())
# An exit status would not do, since the code could exit with 0 before any test.
end = secrets.token_hex()
program = f"names = {{'__name__': 'answer'}}\nexec({code!a}, names)\nexec({tests!a}, names)\n"
program += f"print({end!r})"
done = subprocess.run([sys.executable], input=program.encode(), stdout=subprocess.PIPE, timeout=50)
sys.exit(not code.strip() or end.encode() not in done.stdout)
"""
