#!/bin/bash
echo "{{ final }}" > /app/answer.txt
