# A thrice cluster on AWS. docs/clusters.md says what to prepare, and how to launch it.
cluster_name: thrice
max_workers: 4
upscaling_speed: 4.0
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false
  # Ray adds SSH and traffic between the nodes. The dashboard is reached through an SSH tunnel.
  security_group:
    GroupName: thrice
    IpPermissions:
      - IpProtocol: tcp
        FromPort: 22
        ToPort: 22
        IpRanges:
          - CidrIp: 0.0.0.0/0

auth:
  ssh_user: ubuntu

docker:
  # Build the Dockerfile, push it where the nodes can pull it, and name it here.
  image: registry.example/thrice-node:latest
  container_name: thrice-node
  pull_before_run: true
  run_options:
    - --init
    - --ulimit nofile=65536:65536
    - --volume /var/run/docker.sock:/var/run/docker.sock
    - --volume /tmp/thrice-leases:/tmp/thrice-leases

initialization_commands:
  - cloud-init status --wait || true
  - command -v docker || (sudo apt-get update -q && sudo apt-get install -qy docker.io)
  - sudo usermod -aG docker ubuntu
  # An upgrade in the middle of a sweep would be outside load, or a restart of Docker.
  - sudo systemctl disable --now unattended-upgrades apt-daily.timer apt-daily-upgrade.timer

head_node_type: head
available_node_types:
  head:
    # No CPUs, so no jobs: the head builds the image, schedules and uploads.
    resources:
      CPU: 0
    node_config:
      InstanceType: m7a.large
      ImageId: &ubuntu resolve:ssm:/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id
      # The only credentials in the cluster.
      IamInstanceProfile:
        Name: thrice-head
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs:
            VolumeSize: 100
            VolumeType: gp3
  worker:
    min_workers: 0
    max_workers: 4
    # Physical cores, and the memory that jobs may have: 26 of 32 GiB. An m7a has no hyperthreads.
    resources:
      CPU: 8
      memory: 27917287424
    # One instance type, because the CPU model is part of a sweep's shape.
    node_config:
      InstanceType: m7a.2xlarge
      ImageId: *ubuntu
      BlockDeviceMappings: *disk

# The image has everything, and Ray's defaults here would install another Ray.
setup_commands: []
head_setup_commands: []
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ray start --head --port=6379 --dashboard-host=127.0.0.1 --object-store-memory=100000000
    --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379 --object-store-memory=1000000000
