#!/bin/bash
echo "{{ answers[1] }}" > /app/answer.txt
