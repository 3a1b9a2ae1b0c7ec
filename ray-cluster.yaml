# What `thrice cluster aws` writes by default, with example values for those of a stack.
# To launch a cluster, run that command, which fills them in. docs/guides/cluster.md has the steps.
cluster_name: thrice
max_workers: 4
upscaling_speed: 4
idle_timeout_minutes: 5
docker:
  image: registry.example/thrice-node@sha256:0000000000000000000000000000000000000000000000000000000000000000
  container_name: thrice-node
  pull_before_run: false
  disable_automatic_runtime_detection: true
  run_options:
  - --init
  - --volume /var/run/docker.sock:/var/run/docker.sock
  - --volume /tmp/thrice-leases:/tmp/thrice-leases
  - --volume thrice-cache:/root/.cache/thrice
  - --label thrice.launch=324085c73b33
  head_run_options:
  - --env THRICE_STORE=s3://thrice-bucket-example/thrice
  - --env AWS_DEFAULT_REGION=us-east-1
initialization_commands:
- cloud-init status --wait || true
- sudo systemctl disable --now unattended-upgrades apt-daily.timer apt-daily-upgrade.timer
- command -v docker-credential-ecr-login || { sudo DEBIAN_FRONTEND=noninteractive apt-get -qy -o DPkg::Lock::Timeout=600
  update && sudo DEBIAN_FRONTEND=noninteractive apt-get -qy -o DPkg::Lock::Timeout=600 install docker.io
  amazon-ecr-credential-helper iptables rsync; }
- sudo usermod -aG docker ubuntu
- 'mkdir -p ~/.docker && echo ''{"credHelpers": {"registry.example": "ecr-login"}}'' > ~/.docker/config.json'
- sudo iptables -C OUTPUT -d 169.254.169.254 -m owner --uid-owner 10001 -j REJECT 2>/dev/null || sudo
  iptables -I OUTPUT -d 169.254.169.254 -m owner --uid-owner 10001 -j REJECT
- mkdir -p -m 1777 /tmp/thrice-leases && { [ -n "$(docker ps -q --filter label=thrice.launch=324085c73b33)"
  ] || docker rm -f thrice-node 2>/dev/null || true; }
setup_commands: []
head_setup_commands: []
worker_setup_commands:
- echo thrice.launch=324085c73b33
head_start_ray_commands:
- ray stop
- ulimit -Sn 65536 2>/dev/null || ulimit -Sn hard; ray start --disable-usage-stats --head --port=6379
  --num-cpus=0 --dashboard-host=127.0.0.1 --dashboard-port=8265 --object-store-memory=100000000 --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
- ray stop
- ulimit -Sn 65536 2>/dev/null || ulimit -Sn hard; ray start --disable-usage-stats --address=$RAY_HEAD_IP:6379
  --num-cpus=8 --memory=27917287424 --object-store-memory=500000000
provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false
auth:
  ssh_user: ubuntu
head_node_type: head
available_node_types:
  head:
    min_workers: 0
    max_workers: 0
    resources:
      CPU: 0
    node_config:
      InstanceType: m7a.large
      ImageId: ami-00000000000000000
      IamInstanceProfile:
        Arn: arn:aws:iam::123456789012:instance-profile/thrice-head
      SecurityGroupIds:
      - sg-00000000000000000
      SubnetIds:
      - subnet-00000000000000001
      - subnet-00000000000000002
      MetadataOptions:
        HttpTokens: required
        HttpPutResponseHopLimit: 1
      BlockDeviceMappings:
      - DeviceName: /dev/sda1
        Ebs:
          VolumeSize: 100
          VolumeType: gp3
          Encrypted: true
  worker:
    min_workers: 0
    max_workers: 4
    resources:
      CPU: 8
      memory: 27917287424
    node_config:
      InstanceType: m7a.2xlarge
      ImageId: ami-00000000000000000
      IamInstanceProfile:
        Arn: arn:aws:iam::123456789012:instance-profile/thrice-worker
      SecurityGroupIds:
      - sg-00000000000000000
      SubnetIds:
      - subnet-00000000000000001
      - subnet-00000000000000002
      MetadataOptions:
        HttpTokens: required
        HttpPutResponseHopLimit: 1
      BlockDeviceMappings:
      - DeviceName: /dev/sda1
        Ebs:
          VolumeSize: 100
          VolumeType: gp3
          Encrypted: true
