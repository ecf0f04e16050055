// A figure's settings as they are typed. The command line's options, the editor's fields and the
// keys of a figure file all come from one list.
#pragma once

#include "core/model/run.h"

namespace latlab::app {

struct FigureSetting {
    enum class Kind { Flag, Choice, Text, List };

    const char* name;
    const char* group; ///< A tab of the editor.
    const char* label;
    Kind kind;
    const char* value; ///< What stands for the value in the help.
    const char* help;
    std::vector<std::string> choices{}; ///< The first is the default.
};
const std::vector<FigureSetting>& figureSettings();

/// The values by the setting's name. Only a list has several, and a flag that is on has "on".
using TypedFigure = std::map<std::string, std::vector<std::string>>;

struct FigureFile {
    TypedFigure typed;
    std::vector<std::string> runs; ///< The UUIDs of those that it was made from.
};
std::string figureFileOf(const TypedFigure& typed, std::span<const Run> runs);
/// Throws a failure that names the file and the cause.
FigureFile readFigureFile(const std::string& path);

} // namespace latlab::app
