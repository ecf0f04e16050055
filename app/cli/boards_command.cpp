// latlab boards
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "app/cli/commands.h"
#include "core/practice/board_cache.h"

#include <iostream>

namespace latlab::cli {

int boardsCommand(const Options& options) {
    const auto tell = [](const Preparation& step) { std::cerr << step.text << "…\n"; };
    BoardCache().pack(options.output, {{}, {}, {}, tell});
    std::cout << (options.json ? dumped({{"file", options.output}}, 2)
                               : "Wrote " + printable(options.output) + '.')
              << '\n';
    return status::done;
}

} // namespace latlab::cli
