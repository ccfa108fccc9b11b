#!/usr/bin/env bash
# run.sh BUILD SECONDS [TARGET...]: runs targets under libFuzzer. `./dev fuzz` builds them and calls this.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
build=$1 seconds=$2
shift 2
(($#)) || set -- csv datum dxl hints minidump pgoutput query
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 G_SLICE=always-malloc

for target; do
    seeds=("$here/seeds/$target" -type f)
    [[ -d ${seeds[0]} ]] || seeds=("$here/../../data/minidumps" -name '*.mdp')
    found=$build/found/$target
    mkdir -p "$found"
    find "${seeds[@]}" -exec cp {} "$found" \;
    # A plan reaches so much code that the entropic schedule would spend nine tenths of the time on its own counts.
    "$build/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -entropic=0 -timeout=30 -max_len=131072 -verbosity=0 \
        -print_funcs=0 -print_final_stats=1 -artifact_prefix="$found-" "$found"
done
