#!/bin/bash
reward=0
if [ "$(tr -d '.[:space:]' < /app/answer.txt | tr A-Z a-z)" = "{{ answer }}" ]; then
  reward=1
fi
echo "$reward" > /logs/verifier/reward.txt
