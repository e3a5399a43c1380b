#!/usr/bin/env bash
# Runs a scene on two hosts that only TCP joins, and compares it with a local run. The hosts are network
# namespaces on a veth pair, made here and removed again. Needs root.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/cluster/common.sh

is_root || fail "network namespaces need root"
prepare iproute2
name=scree$$ net=10.231.0
trap 'ip netns delete "$name-1" || true; ip netns delete "$name-2" || true; rm -rf "$scratch"' EXIT
ip netns add "$name-1"
ip netns add "$name-2"
ip -n "$name-1" link add wire type veth peer name wire netns "$name-2"
for host in 1 2; do
  ip -n "$name-$host" address add "$net.$host/24" dev wire
  ip -n "$name-$host" link set wire up
  ip -n "$name-$host" link set lo up
done

# Stands in for ssh. With a name of its own, the host does not pass for the first one.
cat >"$scratch/enter" <<END
#!/bin/sh
host=$name-\${1##*.}
shift
exec ip netns exec "\$host" unshare --uts sh -c "hostname \$host; \$*"
END
chmod +x "$scratch/enter"

cd "$scratch"
scene=$scree_top/tests/data/pour.toml
mpirun -n 2 "$program" run "$scene" --out local --quiet
ip netns exec "$name-1" mpirun -n 2 --host "$net.1,$net.2" --bind-to none --mca plm_rsh_agent "$scratch/enter" \
  --mca pml ob1 --mca btl tcp,self --mca btl_tcp_if_include wire --mca oob_tcp_if_include wire \
  "$program" run "$scene" --out apart --quiet
sent=$(ip netns exec "$name-2" cat /sys/class/net/wire/statistics/tx_bytes)
((sent > 1000000)) || fail "only $sent bytes crossed the wire"
expect_same "a run across two namespaces, of which the second sent $sent bytes," apart local
