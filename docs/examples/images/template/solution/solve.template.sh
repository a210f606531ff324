#!/bin/bash
echo "{{ answer }}" > /app/answer.txt
