#include "core/link/agent_install.h"

#include "agent/common/util/text.h"
#include "core/link/agent_files.h"

#include <QCryptographicHash>

namespace latlab {
namespace {

// The scripts are single lines with no '!' before a word, so that any login shell passes them to sh
// unchanged.
constexpr std::string_view answerMarker = "LATLAB-ANSWER\n";
constexpr const char* identifyScript = "uname -m; dd if=/bin/sh bs=20 count=1 2>/dev/null || "
                                       "dd if=/system/bin/sh bs=20 count=1 2>/dev/null";
constexpr const char* prepareScript =
    R"(umask 077; mkdir -p "$d" 2>/dev/null || { echo cannot be created; exit; }; )"
    R"(if [ -L "$d" ]; then echo is a symbolic link; exit; fi; )"
    R"([ -O "$d" ] || { echo belongs to another user; exit; }; t="$d/try.$$"; )"
    R"({ chmod 700 "$d" && echo exit 0 >"$t" && chmod 700 "$t"; } 2>/dev/null || )"
    R"({ rm -f "$t"; echo is read-only or full; exit; }; )"
    // Without /proc, BusyBox runs only a script that names its interpreter. Android may have no
    // /bin/sh.
    R"(if { "$t" || { printf '\043\041/bin/sh\n' >"$t" && "$t"; }; } 2>/dev/null; )"
    R"(then echo "ready $d"; else echo is mounted noexec; fi; rm -f "$t")";
constexpr const char* checksumScript =
    R"([ -x "$1" ] && [ -O "$1" ] && { sha256sum <"$1" 2>/dev/null || cat "$1"; })";
/// Buffers on the way can take the whole file at once, so the board reports its progress.
constexpr const char* uploadScript =
    R"(umask 077; t="$1.$$"; while sleep 1 >/dev/null; do n=$(ls -l "$t"); )"
    R"([ "$n" = "$o" ] || echo; o=$n; done 2>/dev/null & )"
    R"(cat >"$t" && chmod 700 "$t" && mv -f "$t" "$1"; kill $! 2>/dev/null; rm -f "$t"; )"
    "cat >/dev/null"; // on a full disk, the rest of the input must still be read

struct Folder {
    const char* label;
    const char* shellWord;
};
constexpr std::array<Folder, 6> folders{{
    {"~/.cache/latlab", R"("$HOME/.cache/latlab")"},
    {"/tmp", R"sh("/tmp/latlab-agent-$(id -u)")sh"},
    {"/var/tmp", R"sh("/var/tmp/latlab-agent-$(id -u)")sh"},
    {"/dev/shm", R"sh("/dev/shm/latlab-agent-$(id -u)")sh"},
    {"/run", R"sh("/run/latlab-agent-$(id -u)")sh"},
    {"$TMPDIR", R"sh("${TMPDIR:-/dev/null}/latlab-agent-$(id -u)")sh"}, // Android has no other
}};

class Shell {
public:
    Shell(Transport& transport, Nanoseconds timeout, const Dialogue& dialogue)
        : m_transport(transport), m_timeout(timeout), m_dialogue(dialogue) {}

    /// What the script printed, without whatever the login printed first.
    Received run(const std::string& script, const std::string& argument = {},
                 std::string_view input = {}) {
        Received received =
            m_transport.run({"sh", "-c", "echo LATLAB-ANSWER; " + script, "sh", argument}, input,
                            m_timeout, m_dialogue);
        const auto start = received.output.find(answerMarker);
        if (start == std::string::npos) {
            throw targetFailure("no-shell",
                                "The board did not run our command" +
                                    lastWords(received.output + received.errors) + ".",
                                "Log in as a user who has a shell and no forced command.");
        }
        received.output.erase(0, start + answerMarker.size());
        return received;
    }

private:
    Transport& m_transport;
    Nanoseconds m_timeout;
    const Dialogue& m_dialogue;
};

/// A board without sha256sum sends the whole file back.
bool holds(Shell& shell, const std::string& path, const std::string& agent) {
    const QByteArray digest =
        QCryptographicHash::hash(QByteArray::fromStdString(agent), QCryptographicHash::Sha256);
    const std::string answer = shell.run(checksumScript, path).output;
    return answer.starts_with(digest.toHex().toStdString()) || answer == agent;
}

/// Returns the board's error output.
std::string upload(Shell& shell, const std::string& path, const std::string& agent) {
    try {
        return shell.run(uploadScript, path, agent).errors;
    } catch (const Failure& failure) {
        if (failure.id != "shell-stuck") {
            throw;
        }
        throw targetFailure("cannot-install", "The upload of the agent stalled, or took too long.",
                            "Check the link. If it is only slow, lengthen the time-out (--timeout, "
                            "or More settings on the Connection page).");
    }
}

} // namespace

std::string installAgent(Transport& transport, const Target& target, const Dialogue& dialogue,
                         const Uploader& uploader) {
    Shell shell(transport, target.timeout, dialogue);
    const std::string identity = shell.run(identifyScript).output;
    const std::string machine = identity.substr(0, identity.find('\n'));
    const std::string agent =
        agentFor(target, identity.substr(std::min(machine.size() + 1, identity.size())), machine);

    std::vector<std::string> problems;
    for (const Folder& folder : folders) {
        constexpr std::string_view ready = "ready ";
        const std::string answer =
            split(shell.run(std::string("d=") + folder.shellWord + "; " + prepareScript).output,
                  '\n')
                .front();
        if (!answer.starts_with(ready)) {
            problems.push_back(folder.label + (' ' + printable(answer, 60)));
            continue;
        }
        std::string path = answer.substr(ready.size()) + "/latlab-agent";
        if (holds(shell, path, agent)) {
            return path;
        }
        const std::string errors = uploader ? uploader(path, agent) : upload(shell, path, agent);
        if (holds(shell, path, agent)) {
            return path;
        }
        problems.push_back(folder.label + (" did not take the file" + lastWords(errors)));
    }
    throw targetFailure("cannot-install",
                        "The board has no place for the agent: " + join(problems, "; ") + ".",
                        "Give the user 3 MB in one of these folders, mounted without noexec.");
}

} // namespace latlab
