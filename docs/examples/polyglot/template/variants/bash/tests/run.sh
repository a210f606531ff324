#!/bin/bash
exec bash /app/main.sh
