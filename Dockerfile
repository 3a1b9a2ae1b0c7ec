# The image of a cluster node. Jobs do not run in it: they get sibling containers, through the
# host's Docker socket. BASE is any Debian or Ubuntu image with Python 3.11 or later.
# The default is Debian 12, the only release that has the `large` corpus's package.
ARG BASE=python:3.13-slim-bookworm
FROM ${BASE}

# The autoscaler runs in the head's container, and sets workers up with ssh and rsync. gcc compiles
# the extractor's core.
RUN apt-get update -q \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends \
        ca-certificates gcc git openssh-client rsync \
        $(python3 -c 'import ensurepip' 2>/dev/null || echo python3-venv) \
    && rm -rf /var/lib/apt/lists/*

# With wheels in build/wheels and PIP_NO_INDEX=1, no package index is needed.
ARG PIP_NO_INDEX=0
COPY requirements.txt build/wheel[s] /opt/wheels/
RUN python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --quiet --no-cache-dir --find-links /opt/wheels \
        --requirement /opt/wheels/requirements.txt

# The launcher runs login shells, which reset PATH. Without the second file, a head node that
# was started by hand probes the cloud metadata addresses.
COPY . /opt/source
RUN /opt/venv/bin/pip install --quiet --no-cache-dir --find-links /opt/wheels --no-deps /opt/source \
    && echo 'export PATH=/opt/venv/bin:$PATH' > /etc/profile.d/thrice.sh \
    && echo '{}' > /root/ray_bootstrap_config.yaml

# Ray drops an upload that no job has claimed after ten minutes, and a large parcel can take longer.
ENV PATH=/opt/venv/bin:$PATH \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9 \
    RAY_RUNTIME_ENV_TEMPORARY_REFERENCE_EXPIRATION_S=3600 \
    RAY_ENABLE_UV_RUN_RUNTIME_ENV=0
