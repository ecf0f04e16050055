// How the user can raise a resource limit, which depends on how the login was made.
#pragma once

#include <string>

namespace latlab::agent {

struct LimitAdvice {
    std::string sentence;
    std::string command{}; ///< For a root shell. Empty where no one command does it.
};

/// These two suit real-time work: priorities up to 99, and any amount of locked memory.
LimitAdvice priorityLimitAdvice();
LimitAdvice lockLimitAdvice();

} // namespace latlab::agent
