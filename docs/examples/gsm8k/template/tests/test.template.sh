#!/bin/bash
reward=0
if [ "$(tr -d ',$[:space:]' < /app/answer.txt)" = "{{ final }}" ]; then
  reward=1
fi
echo "$reward" > /logs/verifier/reward.txt
