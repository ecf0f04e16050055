#include "tests/board/board_state.h"

#include "agent/common/util/text.h"
#include "tests/support/catch.h"

namespace latlab::test {

Facts stateOf(const Board& board) {
    const std::string text = board.shell(R"sh(
        # Reading the limit would make 6.12 refuse changes to its fair server.
        [ -d /sys/kernel/debug/sched/fair_server ] || limit=/proc/sys/kernel/sched_rt_runtime_us
        grep -sH . /proc/irq/default_smp_affinity /proc/irq/*/smp_affinity_list \
            $limit /proc/sys/kernel/*watchdog* \
            /proc/sys/kernel/numa_balancing /proc/sys/kernel/timer_migration /proc/sys/vm/stat_interval \
            /sys/devices/system/clocksource/*/current_clocksource /sys/devices/virtual/workqueue/cpumask \
            /sys/kernel/debug/sched/preempt /sys/kernel/debug/sched/fair_server/*/runtime \
            /sys/kernel/mm/ksm/run /sys/kernel/mm/transparent_hugepage/enabled | sed 's/:/=/'
        echo mounts=$(cut -d ' ' -f 2,3 /proc/1/mounts | sort)
        echo tracing=$(ls /sys/kernel/tracing/instances; cat /sys/kernel/tracing/current_tracer)
        mounts=$(awk '$3 ~ /cgroup/ { print $2 }' /proc/mounts)
        for top in $mounts; do
            echo groups=$(find $top -type d | sort; cat $top/cgroup.subtree_control $top/*load_balance 2>/dev/null)
        done
        for task in /proc/[0-9]*; do
            read -r name 2>/dev/null <$task/comm || continue
            case $name in kworker* | dropbear | sh | unshare | latlab-*) continue ;; esac
            # New kernels start this thread when a trace trigger is first removed, and keep it.
            [ "$name" != trigger_data_free ] || continue
            read -r _ _ _ _ _ _ _ _ flags _ <$task/stat
            [ $((flags & 0x20)) = 0 ] || continue # a workqueue's rescuer, which places itself
            echo $name=$(awk '{ print $40, $41 }' $task/stat; grep allowed_list $task/status | head -n 1
                sed -n 's/^[0-9]*:[a-z]*:\(\/..*\)/\1/p' $task/cgroup)
        done)sh");
    Facts state;
    for (const std::string& line : split(text, '\n')) {
        state[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    }
    return state;
}

/// An interrupt's thread follows it, so it may lag where the undo says that the interrupt does.
void checkRestored(const Board& board, const Facts& before, const Json& undone) {
    Facts now = stateOf(board);
    for (const Json& change : undone["changes"]) {
        CHECK((change["state"] == "undone" || change["state"] == "undone-pending"));
        for (auto& [name, value] : now) {
            if (change["state"] == "undone-pending" &&
                name.starts_with("irq/" + change["subject"].get<std::string>() + '-')) {
                value.back() = before.at(name).back();
            }
        }
    }
    CHECK(now.size() == before.size());
    for (const auto& [name, value] : before) {
        CAPTURE(name);
        CHECK(now[name] == value);
    }
}

} // namespace latlab::test
