# One image for every part. From the root of the checkout: docker build -f deploy/Dockerfile .
FROM python:3.11-slim-bookworm AS base

FROM base AS build
COPY . /source
RUN python -m venv /opt/arena \
    && /opt/arena/bin/pip install --no-cache-dir -c /source/constraints.txt "/source[openspiel]"

FROM base
# The runner builds uploads with these. An image without one simply refuses its language.
ARG TOOLCHAINS="gcc g++ libc6-dev rustc default-jdk-headless nodejs"
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap libseccomp2 $TOOLCHAINS \
    && rm -rf /var/lib/apt/lists/*
# A new volume takes the owner of the folder that it covers.
RUN useradd --uid 10001 --user-group --create-home arena \
    && install -d -o arena -g arena -m 700 /uploads /backups /cache
COPY --from=build /opt/arena /opt/arena
COPY deploy/arena-backup /opt/arena/bin/
ENV PATH=/opt/arena/bin:$PATH
USER 10001:10001
WORKDIR /home/arena
CMD ["arena", "--help"]
