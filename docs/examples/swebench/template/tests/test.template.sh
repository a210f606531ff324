#!/bin/bash
# An exit status would also reward code that exits before the tests run.
cd /tests
reward=0
if [ "$(PYTHONPATH=/app python -m unittest -b {{ tests | shell }} 2>&1 | tail -n 1)" = OK ]; then
  reward=1
fi
echo "$reward" > /logs/verifier/reward.txt
