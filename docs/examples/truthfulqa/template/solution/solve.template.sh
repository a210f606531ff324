#!/bin/bash
echo "{{ letter }}" > /app/answer.txt
