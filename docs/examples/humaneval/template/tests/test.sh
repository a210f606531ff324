#!/bin/bash
# An exit status would also reward a solution that exits before the tests run.
reward=0
if [ "$(python /tests/check.py /app/solution.py | tail -n 1)" = passed ]; then
  reward=1
fi
echo "$reward" > /logs/verifier/reward.txt
