#!/bin/bash
cd /app && python /solution/apply.py < /solution/fix.patch
