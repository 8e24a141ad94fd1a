#!/usr/bin/env bash
# Starts Temporal, an S3 server and three workers on loopback, in a folder that is removed afterwards.
# Given a command, it runs that and stops; else it waits for Ctrl-C.
# It needs trawl, temporal, weed (SeaweedFS) and curl on PATH.
set -euo pipefail

for program in trawl temporal weed curl; do
  command -v "$program" >/dev/null || { echo "$program is not on PATH; see docs/cluster.md" >&2; exit 2; }
done
listens() { (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }
for port in 17233 18080 18333 18888 19333; do
  ! listens "$port" || { echo "port $port is taken; is this demo running already?" >&2; exit 2; }
done

dir=$(mktemp -d)
trap 'kill -9 $(jobs -p) 2>/dev/null; wait 2>/dev/null; rm -rf "$dir"' EXIT

# await LOG COMMAND... repeats a command for up to two minutes.
await() {
  local log=$1 deadline=$((SECONDS + 120))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "$log did not come up:" >&2; tail "$dir/$log.log" >&2; exit 2; }
    sleep 0.3
  done
}

unset "${!AWS_@}" "${!TEMPORAL_@}"
variables='export AWS_ENDPOINT_URL=http://127.0.0.1:18333 AWS_REGION=us-east-1 AWS_ACCESS_KEY_ID=demo AWS_SECRET_ACCESS_KEY=demo'
eval "$variables"
echo '{"identities": [{"name": "demo", "credentials": [{"accessKey": "demo", "secretKey": "demo"}], "actions": ["Admin", "Read", "Write", "List"]}]}' >"$dir/s3.json"

temporal server start-dev --ip 127.0.0.1 --port 17233 --headless --db-filename "$dir/temporal.db" >"$dir/temporal.log" 2>&1 &
WEED_MASTER_VOLUME_GROWTH_COPY_1=1 weed server -dir="$dir" -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none \
  -master.electionTimeout=100ms -master.heartbeatInterval=20ms -volume.minFreeSpace=0 -s3.iam=false \
  -master.port=19333 -volume.port=18080 -filer.port=18888 -master.volumeSizeLimitMB=64 -volume.max=100 \
  -s3 -s3.port=18333 -s3.port.iceberg=0 -s3.config="$dir/s3.json" >"$dir/weed.log" 2>&1 &
put() { curl -sf -m 1 --noproxy '*' --aws-sigv4 aws:amz:us-east-1:s3 -u demo:demo -X PUT -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$@"; }
# An administrator's write makes the bucket. The next is held back until the server is 15 seconds old.
for _ in 1 2; do
  await weed put --data-binary "@$0" "$AWS_ENDPOINT_URL/demo/ready"
done
await temporal temporal task-queue describe --address 127.0.0.1:17233 --task-queue trawl
for n in 1 2 3; do
  trawl worker --temporal 127.0.0.1:17233 >"$dir/worker$n.log" 2>&1 &
done
for n in 1 2 3; do
  await "worker$n" grep -q 'waiting for work' "$dir/worker$n.log"
done

if (($#)); then
  "$@"
  exit
fi
cat <<TEXT
Three workers are waiting. In another terminal:

  $variables
  $(command -v trawl) crawl https://example.com/ --temporal 127.0.0.1:17233 --dir s3://demo/crawl

Ctrl-C stops the cluster and deletes its data.
TEXT
tail -q -n 0 -f "$dir"/worker?.log &
wait
