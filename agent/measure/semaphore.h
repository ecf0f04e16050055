// A POSIX semaphore, which starts at zero.
#pragma once

#include <semaphore.h>

namespace latlab::agent {

class Semaphore {
public:
    explicit Semaphore(bool betweenProcesses = false) {
        sem_init(&m_semaphore, betweenProcesses ? 1 : 0, 0);
    }
    Semaphore(const Semaphore&) = delete;
    Semaphore& operator=(const Semaphore&) = delete;

    void post() { sem_post(&m_semaphore); }
    void await() {
        while (sem_wait(&m_semaphore) != 0) {
        }
    }

private:
    sem_t m_semaphore{};
};

} // namespace latlab::agent
