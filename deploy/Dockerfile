# From the project's root: docker build -f deploy/Dockerfile -t dealerd:0.1.0 .
ARG BASE=python:3.11-slim

FROM ${BASE} AS dependencies
ENV PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1
COPY requirements.lock /tmp/
RUN python3 -m venv /opt/dealerd \
    && /opt/dealerd/bin/pip install --quiet --require-hashes -r /tmp/requirements.lock

FROM dependencies AS build
COPY pyproject.toml README.md /source/
COPY libs /source/libs
COPY services /source/services
RUN /opt/dealerd/bin/pip install --quiet --no-deps /source

FROM ${BASE}
RUN useradd --uid 10001 --user-group --create-home dealerd
COPY --from=build /opt/dealerd /opt/dealerd
ENV PATH=/opt/dealerd/bin:$PATH PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /home/dealerd
ENTRYPOINT ["dealerd"]
CMD ["--help"]
