#!/bin/bash
echo "{{ answers[0] }}" > /app/answer.txt
