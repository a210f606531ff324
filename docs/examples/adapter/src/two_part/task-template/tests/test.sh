#!/bin/bash
# Both steps use this script. Harbor lays the step's tests/, with expected.txt, over this folder.
reward=0
if [ "$(tr -d '[:space:]' < /app/answer.txt)" = "$(cat /tests/expected.txt)" ]; then
  reward=1
fi
echo "$reward" > /logs/verifier/reward.txt
