FROM python:3.12-slim
COPY menu.txt /app/
