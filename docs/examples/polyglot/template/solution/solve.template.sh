#!/bin/bash
cp /solution/answer "/app/{{ program }}"
