FROM python:3.11-slim-bookworm AS build
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 VIRTUAL_ENV=/opt/moothall
RUN pip install --no-cache-dir "uv>=0.8" && uv venv /opt/moothall
WORKDIR /src
# Dependencies first, so that a change to the code does not install them again.
COPY pyproject.toml constraints.txt ./
RUN uv pip install --requirements pyproject.toml --extra local --extra ocr --extra postgres --constraint constraints.txt
COPY . .
RUN uv pip install --no-deps .

FROM python:3.11-slim-bookworm
# The embedded model's llama.cpp links to OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --home-dir /data --no-create-home moothall && install -d -o moothall -g moothall /data
COPY --from=build /opt/moothall /opt/moothall
ENV PATH=/opt/moothall/bin:$PATH PYTHONUNBUFFERED=1 MOOTHALL_HOME=/data MOOTHALL_CACHE=/data/cache
USER 10001
WORKDIR /data
VOLUME /data
ENTRYPOINT ["moothall"]
CMD ["run"]
