#!/bin/bash
cut -d " " -f 2 /app/menu.txt > /app/answer.txt
