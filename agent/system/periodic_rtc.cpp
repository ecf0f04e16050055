#include "agent/system/periodic_rtc.h"

#include "agent/common/util/text.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <linux/rtc.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

namespace latlab::agent {

PeriodicRtc::PeriodicRtc(std::int64_t hertz) : m_device(open("/dev/rtc0", O_RDONLY | O_CLOEXEC)) {
    if (!m_device || ioctl(m_device.get(), RTC_IRQP_SET, static_cast<unsigned long>(hertz)) != 0 ||
        !switchOn()) {
        const int error = errno;
        throw targetFailure("rtc-refused",
                            "/dev/rtc0 cannot be run at " + std::to_string(hertz) +
                                " Hz: " + errorText(error) + ".",
                            error == EBUSY    ? "End the program that has it open, such as chronyd."
                            : error == EACCES ? "Above 64 Hz it needs root."
                                              : "Use the source \"timer\".");
    }
    switchOff();
    m_guard = forkGuard([this] { switchOff(); }, m_device.get());
}

PeriodicRtc::~PeriodicRtc() {
    switchOff();
    kill(m_guard.pid, SIGKILL);
    waitpid(m_guard.pid, nullptr, 0); // the next run needs the device free
}

bool PeriodicRtc::switchOn() const {
    return ioctl(m_device.get(), RTC_PIE_ON, 0) == 0;
}

void PeriodicRtc::switchOff() const {
    ioctl(m_device.get(), RTC_PIE_OFF, 0);
}

std::int64_t PeriodicRtc::await() const {
    unsigned long word = 0;
    while (read(m_device.get(), &word, sizeof word) < 0) {
        if (errno != EINTR) {
            return 0;
        }
    }
    return std::max<std::int64_t>(static_cast<std::int64_t>(word >> 8U), 1);
}

} // namespace latlab::agent
