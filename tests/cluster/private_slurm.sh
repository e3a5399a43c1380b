# shellcheck shell=bash
# A real SLURM of one node, on loopback, with all of its files in one folder. Needs root.

slurm_daemons=()

# Usage: wait_until SECONDS COMMAND...
wait_until() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.5
  done
}

node_is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }

queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

# Usage: start_slurm FOLDER
start_slurm() {
  local home=$1 host port=${SCREE_SLURM_PORT:-26817}
  host=$(hostname --short)
  mkdir -p "$home/state" "$home/spool"
  export SLURM_CONF=$home/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=scree
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
# A requeued job waits until its credential has expired, by default for two minutes.
AuthInfo=socket=$home/munge.socket,cred_expire=10
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=sched_interval=2,batch_sched_delay=0
MailProg=/bin/true
ReturnToService=2
$(slurmd -C | head -n 1) NodeAddr=127.0.0.1
PartitionName=all Nodes=ALL Default=YES State=UP
END
  mungekey --create --keyfile="$home/munge.key"
  munged --foreground --force --key-file="$home/munge.key" --socket="$home/munge.socket" \
    --pid-file="$home/munge.pid" --seed-file="$home/munge.seed" &>"$home/munged.log" &
  slurm_daemons=($!)
  wait_until 30 test -S "$home/munge.socket"
  slurmctld -D &>"$home/slurmctld.log" &
  slurm_daemons=($! "${slurm_daemons[@]}")
  slurmd -D &>"$home/slurmd.log" &
  slurm_daemons=($! "${slurm_daemons[@]}")
  wait_until 60 node_is_idle || { tail "$home"/*.log >&2 && return 1; }
}

stop_slurm() {
  local daemon
  if ((${#slurm_daemons[@]} == 3)); then
    scancel --partition=all || true
    wait_until 60 queue_is_empty || true
  fi
  for daemon in "${slurm_daemons[@]}"; do
    kill "$daemon" || true
    wait "$daemon" || true
  done
  slurm_daemons=()
}
