#!/bin/bash
# Harbor runs each step's own solution. This one leaves what the last of them does.
echo "{{ answers[1] }}" > /app/answer.txt
