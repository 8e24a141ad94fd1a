#!/bin/sh
# Crawls to a depth, one stage at a time. Run it again to go deeper, or to go on
# after an interruption.
set -eu
usage='usage: loop.sh SEEDS DEPTH [DIR]'
seeds=${1:?$usage} depth=${2:?$usage} dir=${3:-crawl}
case $depth in *[!0-9]*) echo "$usage" >&2 && exit 2 ;; esac
start=$(date -u +%FT%TZ)

trawl inject "$dir/crawldb" "$seeds"
trawl resume "$dir"

while [ "$depth" -gt 0 ]; do
  status=0
  segment=$(trawl generate "$dir/crawldb" "$dir/segments" --as-of "$start") || status=$?
  case $status in
    0) ;;
    1) break ;; # nothing is due
    *) exit "$status" ;;
  esac
  trawl fetch "$segment"
  trawl parse "$segment"
  trawl updatedb "$dir/crawldb" "$segment"
  depth=$((depth - 1))
done

trawl linkdb "$dir/linkdb" --dir "$dir/segments"
