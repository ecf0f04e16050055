#!/bin/sh
# Real-time tuning from Latency Lab. Run it as root after each boot; a reboot undoes it.
# It needs a POSIX shell, taskset and chrt if it changes threads, and ethtool or iw for a card.

failed=0

complain() {
    echo "latlab-tuning: $*" >&2
    failed=1
}

# set_file PATH VALUE
set_file() {
    case $1 in
    /sys/kernel/debug/*) [ -e "$1" ] || mount -t debugfs debugfs /sys/kernel/debug ;;
    esac
    echo "$2" >"$1" || complain "the kernel refused $2 for $1"
}

# set_card COMMAND...: an older ethtool exits with 80 if the value is set already.
set_card() {
    "$@" || [ $? = 80 ] || complain "$* failed"
}

# The helpers answer in variables, since a process for each thread is slow on a small board.

# Sets $each to "0 2 3 " for "0,2-3".
each_cpu() {
    each=
    ranges=${1:+$1,}
    while [ -n "$ranges" ]; do
        range=${ranges%%,*}
        ranges=${ranges#*,}
        cpu=${range%-*}
        while [ "$cpu" -le "${range#*-}" ]; do
            each="$each$cpu "
            cpu=$((cpu + 1))
        done
    done
}

# cpus_without LIST REMOVED: sets $left.
cpus_without() {
    each_cpu "$2"
    removed=" $each"
    each_cpu "$1"
    left=
    for one in $each; do
        case $removed in
        *" $one "*) ;;
        *) left=$left${left:+,}$one ;;
        esac
    done
}

# Sets $type and $top for the cpuset hierarchy, or fails.
find_cpusets() {
    while read -r _ top type options _; do
        [ "$type" != cgroup2 ] || read -r options <"$top/cgroup.controllers"
        case $type,$options in
        cgroup*,*cpuset*) return 0 ;;
        esac
    done </proc/mounts
    return 1
}

# Before 6.1, a partition under cgroup v2 can crash the kernel.
partitions_are_safe() {
    case $(uname -r) in
    [0-5].* | 6.0.*) return 1 ;;
    esac
}

mount_cpusets() {
    mkdir -p /dev/latlab-cpuset
    if partitions_are_safe && mount -t cgroup2 none /dev/latlab-cpuset 2>/dev/null; then
        ! find_cpusets || return 0
        umount /dev/latlab-cpuset
    fi
    mount -t cgroup -o cpuset none /dev/latlab-cpuset && find_cpusets
}

# is_bound TASK_FOLDER: whether the kernel alone decides where the thread runs.
is_bound() {
    read -r stat <"$1/stat" || return 0
    # shellcheck disable=SC2086 # the fields are wanted as words
    set -- ${stat##*) }
    [ $(($7 & 0x4000000)) != 0 ]
}

# free_cpus CPUS: takes CPUS out of the affinity of every task that is not pinned there. New tasks
# inherit that, and a program can still pin itself to CPUS.
free_cpus() {
    command -v taskset >/dev/null || complain "moving the other tasks needs taskset"
    for _ in 1 2; do # the second pass catches the tasks that began during the first
        grep -s Cpus_allowed_list /proc/[0-9]*/task/*/status | while read -r status cpus; do
            task=${status%/status:*}
            read -r name <"$task/comm" || continue
            [ "${name#irq/}" = "$name" ] || continue # it follows its interrupt
            ! is_bound "$task" || continue
            each_cpu "$cpus"
            all=$each
            cpus_without "$cpus" "$1"
            each_cpu "$left"
            [ -z "$left" ] || [ "$each" = "$all" ] || set_affinity "$left" "${task##*/}"
        done >/dev/null 2>&1
    done
}

# set_affinity CPUS THREAD_ID: by a mask, since the taskset of an older BusyBox takes no list.
set_affinity() {
    each_cpu "$1"
    mask=0
    for one in $each; do
        [ "$one" -lt 31 ] || {
            taskset -p -c "$1" "$2"
            return
        }
        mask=$((mask | 1 << one))
    done
    taskset -p "$(printf %x "$mask")" "$2"
}

# shield CPUS OTHERS: keeps ordinary threads off CPUS. A thread enters the shield when its id is
# written to latlab/cgroup.threads (latlab/tasks under cgroup v1).
shield() {
    # The kernel may reset affinities, so those of pinned threads are noted and set again.
    pinned=$(grep -s Cpus_allowed_list /proc/[0-9]*/task/*/status |
        grep -v "[[:space:]]$(cat /sys/devices/system/cpu/online)\$")
    make_cpusets "$1" "$2"
    echo "$pinned" | while read -r status cpus; do
        task=${status%/status:*}
        ! is_bound "$task" || continue
        cpus_without "$cpus" "$1"
        pin "${left:-$cpus}" "${task##*/}"
    done >/dev/null 2>&1
}

make_cpusets() {
    find_cpusets || mount_cpusets || {
        complain "this kernel has no cpusets"
        return
    }
    if [ "$type" = cgroup2 ]; then
        partitions_are_safe || {
            complain "a shield under cgroup v2 needs kernel 6.1"
            return
        }
        set_file "$top/cgroup.subtree_control" +cpuset
        mkdir -p "$top/latlab"
        set_file "$top/latlab/cgroup.type" threaded
        set_file "$top/latlab/cgroup.subtree_control" +cpuset # or systemd switches it off
        set_file "$top/latlab/cpuset.cpus" "$1"
        partition=$top/latlab/cpuset.cpus.partition
        set_file "$partition" isolated
        ! grep -q invalid "$partition" || complain "the partition is $(cat "$partition")"
        return
    fi
    prefix=cpuset.
    [ -e "$top/cpuset.cpus" ] || prefix=
    for group in latlab latlab-outside; do
        mkdir -p "$top/$group"
        set_file "$top/$group/${prefix}mems" "$(cat "$top/${prefix}mems")"
    done
    set_file "$top/latlab/${prefix}cpus" "$1"
    set_file "$top/latlab-outside/${prefix}cpus" "$2"
    set_file "$top/latlab/${prefix}sched_load_balance" 0
    threads=$(cat "$top/tasks")
    for thread in $threads; do # those that the kernel binds stay behind
        echo "$thread" 2>/dev/null >"$top/latlab-outside/tasks"
    done
    set_file "$top/${prefix}sched_load_balance" 0
}

# move_irqs CPUS OTHERS: takes CPUS out of every interrupt's mask.
move_irqs() {
    for file in /proc/irq/*/smp_affinity_list; do
        read -r mask <"$file"
        cpus_without "$mask" "$1"
        echo "${left:-$2}" 2>/dev/null >"$file" || echo "latlab-tuning: ${file%/*} is unmovable"
    done
}

# The numbers of the interrupts with this handler or number. Numbers can change between boots.
irqs_of() {
    for folder in /proc/irq/[0-9]*; do
        if [ "${folder##*/}" = "$1" ] || [ -d "$folder/${1:?}" ]; then
            echo "${folder##*/}"
        fi
    done
}

# keep_irq HANDLER CPUS
keep_irq() {
    [ -n "$(irqs_of "$1")" ] || complain "no interrupt is named $1"
    for number in $(irqs_of "$1"); do
        set_file "/proc/irq/$number/smp_affinity_list" "$2"
    done
}

# each_thread NAME COMMAND...: adds the id of each thread with this name to the command. A name
# such as irq/10- stands for all that begin so.
each_thread() {
    wanted=$1
    shift
    matched=
    for task in /proc/[0-9]*/task/*; do
        IFS= read -r name 2>/dev/null <"$task/comm" || continue
        case $wanted in irq/*-) name=${name%%-*}- ;; esac
        [ "$name" = "$wanted" ] || continue
        matched=yes
        "$@" "${task##*/}" >/dev/null || complain "$1 failed for $wanted"
    done
    [ -n "$matched" ] || complain "no thread is named $wanted"
}

# schedule_irq HANDLER CHRT_OPTION PRIORITY
schedule_irq() {
    for number in $(irqs_of "$1"); do
        each_thread "irq/$number-" chrt "$2" -p "$3"
    done
}

# pin CPUS THREAD_ID: takes the thread into the shield first, if the CPUs are there.
pin() {
    shielded=
    if find_cpusets; then
        group=$top/latlab
        for file in "$group/cpuset.cpus" "$group/cpus"; do
            [ ! -e "$file" ] || read -r shielded <"$file"
        done
    fi
    cpus_without "$1" "$shielded"
    if [ -z "$left" ]; then
        if [ -e "$group/tasks" ]; then
            echo "$2" >"$group/tasks"
        elif ! echo "$2" 2>/dev/null >"$group/cgroup.threads"; then
            echo "$2" >"$group/../cgroup.procs" && echo "$2" >"$group/cgroup.threads"
        fi
    fi
    set_affinity "$1" "$2"
}

finish() {
    exit "$failed"
}
