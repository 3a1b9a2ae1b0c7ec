# A machine as a team would have it: sshd, rsync, and a Docker engine of its own.
ARG BASE
FROM ${BASE}

# Debian 12's engine is too old for the containerd image store, so that of Debian 13 is used.
RUN sed -i '/ bookworm main/ { p; s/bookworm/trixie/ }' /etc/apt/sources.list \
    && apt-get update -q \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends \
        -o Dpkg::Options::=--force-unsafe-io \
        docker.io $(apt-cache pkgnames docker-cli | grep -x docker-cli) docker-registry \
        apache2-utils iproute2 mount openssh-server procps rsync \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --shell /bin/bash --groups docker --password '*' team

COPY boot /boot.sh
CMD ["sh", "/boot.sh"]
