#!/bin/bash
reward=1
for input in /tests/cases/*.in; do
  expected="$(cat "${input%.in}.out")" || reward=0
  [ "$(bash /tests/run.sh < "$input")" = "$expected" ] || reward=0
done
echo "$reward" > /logs/verifier/reward.txt
