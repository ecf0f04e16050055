#include "core/link/ssh_login.h"

#include "agent/common/util/text.h"
#include "core/link/key_agent.h"
#include "core/link/ssh_keys.h"

#include <algorithm>

namespace latlab {
namespace {

constexpr int attemptsPerSecret = 3;

class Login {
public:
    Login(ssh_session session, const SshHost& host, Nanoseconds timeout, const Dialogue& dialogue)
        : m_session(session), m_host(host), m_timeout(timeout), m_stepLimit(timeout),
          m_dialogue(dialogue), m_who(printable(host.user + '@' + host.host)),
          m_agent(host.identityAgent, timeout, dialogue.cancel) {}

    void run() {
        setTimeout(std::chrono::milliseconds(50));
        if (accepted(await(ssh_userauth_none, nullptr))) {
            return setTimeout(m_timeout);
        }
        // After a partial success, the server asks for another method.
        for (int round = 0; round < 8 && (round == 0 || m_partial); ++round) {
            m_partial = false;
            for (auto method = m_host.methods.begin(); method != m_host.methods.end() && !m_partial;
                 ++method) {
                allowForPerson(*method != "publickey");
                if (*method == "publickey"  ? byKeys()
                    : *method == "password" ? byPassword()
                                            : byKeyboardInteractive()) {
                    return setTimeout(m_timeout);
                }
            }
        }
        throw refusal();
    }

private:
    /// A password or a prompt may lead to a push approval, and ssh-agent may ask before it signs.
    /// In any other step, silence means that the link is lost.
    void allowForPerson(bool mayBeAsked) {
        m_stepLimit = mayBeAsked ? std::max<Nanoseconds>(m_timeout, loginGraceTime) : m_timeout;
    }

    void setTimeout(Nanoseconds limit) const {
        const long seconds = std::chrono::floor<std::chrono::seconds>(limit).count();
        const long microseconds = limit / std::chrono::microseconds(1) % 1'000'000;
        ssh_options_set(m_session, SSH_OPTIONS_TIMEOUT, &seconds);
        ssh_options_set(m_session, SSH_OPTIONS_TIMEOUT_USEC, &microseconds);
    }

    /// Waits for a step in short pieces, since libssh goes on waiting after the server has hung up.
    template <typename Call, typename... Arguments> int await(Call call, Arguments... arguments) {
        const auto limit = std::chrono::steady_clock::now() + m_stepLimit;
        int result = SSH_AUTH_AGAIN;
        while (result == SSH_AUTH_AGAIN && std::chrono::steady_clock::now() < limit &&
               !m_dialogue.cancel.stop_requested()) {
            result =
                ssh_is_connected(m_session) != 0 ? call(m_session, arguments...) : SSH_AUTH_ERROR;
        }
        return result;
    }

    [[nodiscard]] Failure
    refusal(const std::string& fix = "Check the user name and the password, or choose a key that "
                                     "is in the board's authorized_keys (--identity).") const {
        const bool mayUseKeys = std::ranges::count(m_host.methods, "publickey") > 0;
        return targetFailure("login-failed",
                             "Cannot log in as " + m_who + ": " +
                                 (!m_reasons.empty() ? join(m_reasons, "; ")
                                  : mayUseKeys       ? "there is no key that the server accepts"
                                               : "the SSH configuration allows no method that "
                                                 "the server offers") +
                                 ".",
                             fix);
    }

    void note(const std::string& reason) {
        if (std::ranges::count(m_reasons, reason) == 0) {
            m_reasons.push_back(reason);
        }
    }

    bool accepted(int result) {
        m_dialogue.throwIfCancelled();
        if (result == SSH_AUTH_ERROR && ssh_is_connected(m_session) == 0) {
            if (m_nextKey >= 2 && m_passwordAttempts == 0) {
                m_reasons = {"the server hung up after " + std::to_string(m_nextKey) +
                             " keys had been offered" + lastWordsOfServer()};
                throw refusal(
                    "A server allows only a few tries. Choose the right key (--identity), "
                    "or set \"IdentitiesOnly yes\" for this host in ~/.ssh/config.");
            }
            note("the server hung up" + lastWordsOfServer());
            throw refusal();
        }
        m_partial = result == SSH_AUTH_PARTIAL;
        if (result == SSH_AUTH_AGAIN) {
            note("the server stopped answering");
            throw refusal("Check the link. If the board is only slow, lengthen the target's "
                          "time-out (--timeout, or More settings on the Connection page).");
        }
        return result == SSH_AUTH_SUCCESS;
    }

    [[nodiscard]] std::string lastWordsOfServer() const {
        return " (" + printable(ssh_get_error(m_session), 200) + ")";
    }

    [[nodiscard]] bool offers(unsigned method) const {
        return (static_cast<unsigned>(ssh_userauth_list(m_session, nullptr)) & method) != 0;
    }

    bool byKeys() {
        if (!m_keys) {
            m_keys = keysToOffer(m_host, m_agent.listKeys());
        }
        bool loggedIn = false;
        while (!loggedIn && !m_partial && m_nextKey < m_keys->size() &&
               offers(SSH_AUTH_METHOD_PUBLICKEY)) {
            loggedIn = byKey(m_keys->at(m_nextKey++));
        }
        if (m_agent.timedOut()) {
            note("ssh-agent did not answer");
        }
        return loggedIn;
    }

    bool judgeKey(int result, const KeyOffer& offer) {
        if (result == SSH_AUTH_DENIED) {
            note(offer.file.empty() ? "the keys in ssh-agent were refused"
                                    : (offer.isCertificate ? "the certificate of " : "the key ") +
                                          inQuotes(offer.file) + " was refused");
        }
        return accepted(result);
    }

    bool byKey(const KeyOffer& offer) {
        allowForPerson(!offer.agentKey.empty());
        if (!offer.agentKey.empty()) {
            const auto byAgent = [&](ssh_session session) {
                return m_agent.logIn(session, offer.blob, offer.agentKey);
            };
            return judgeKey(await(byAgent), offer);
        }
        const SshKey shown = keyFromBlob(offer.blob);
        LoadedKey loaded = loadPrivateKey(offer.file, nullptr);
        // A passphrase is asked for only if the server wants that key.
        if (!loaded.key && loaded.wantedPassphrase &&
            (!shown || judgeKey(await(ssh_userauth_try_publickey, nullptr, shown.get()), offer))) {
            loaded.key = unlock(offer.file);
        }
        return loaded.key &&
               (!offer.isCertificate ||
                ssh_pki_copy_cert_to_privkey(shown.get(), loaded.key.get()) == SSH_OK) &&
               judgeKey(await(ssh_userauth_publickey, nullptr, loaded.key.get()), offer);
    }

    SshKey unlock(const std::string& path) {
        for (int attempt = 0; attempt < attemptsPerSecret; ++attempt) {
            const Answer passphrase = ask("Passphrase for " + inQuotes(path) + ":", attempt);
            if (!passphrase) {
                if (attempt == 0) {
                    note("no passphrase was given for " + inQuotes(path));
                }
                break;
            }
            if (SshKey key = loadPrivateKey(path, passphrase->c_str()).key) {
                return key;
            }
            note("the passphrase for " + inQuotes(path) + " was wrong");
        }
        return nullptr;
    }

    bool byKeyboardInteractive() {
        for (int attempt = 0; attempt < attemptsPerSecret && offers(SSH_AUTH_METHOD_INTERACTIVE);
             ++attempt) {
            int result = await(ssh_userauth_kbdint, nullptr, nullptr);
            if (result != SSH_AUTH_INFO) {
                return accepted(result);
            }
            for (int round = 0; result == SSH_AUTH_INFO && round < 16; ++round) {
                answerPrompts(attempt);
                result = await(ssh_userauth_kbdint, nullptr, nullptr);
            }
            if (accepted(result) || result == SSH_AUTH_PARTIAL) {
                return result == SSH_AUTH_SUCCESS;
            }
            note("the password was wrong");
            m_passwordAttempts = attempt + 1;
        }
        return false;
    }

    void answerPrompts(int attempt) {
        const char* instruction = ssh_userauth_kbdint_getinstruction(m_session);
        const std::string lead = m_who + " asks: " + (instruction != nullptr ? instruction : "");
        const auto count = static_cast<unsigned>(ssh_userauth_kbdint_getnprompts(m_session));
        for (unsigned i = 0; i < count; ++i) {
            char echo = 0;
            const char* prompt = ssh_userauth_kbdint_getprompt(m_session, i, &echo);
            const std::string text =
                std::string(trimmed(lead)) + ' ' + (prompt != nullptr ? prompt : "");
            ssh_userauth_kbdint_setanswer(m_session, i, require(text, attempt, echo != 0).c_str());
        }
    }

    bool byPassword() {
        for (int attempt = m_passwordAttempts;
             attempt < attemptsPerSecret && offers(SSH_AUTH_METHOD_PASSWORD); ++attempt) {
            const Answer password = ask("Password for " + m_who + ":", attempt);
            if (!password) { // a method that comes later may still work
                noteNoPassword(attempt);
                return false;
            }
            const int result = await(ssh_userauth_password, nullptr, password->c_str());
            if (accepted(result) || m_partial) {
                return !m_partial;
            }
            note("the password was wrong");
            m_passwordAttempts = attempt + 1;
        }
        return false;
    }

    [[nodiscard]] Answer ask(const std::string& text, int attempt, bool visible = false) const {
        Answer answer = m_dialogue.ask(
            {visible ? Question::Kind::Text : Question::Kind::Secret,
             (attempt > 0 ? "That was wrong. " : "") + printable(trimmed(text), 500)});
        m_dialogue.throwIfCancelled();
        return answer;
    }

    std::string require(const std::string& text, int attempt, bool visible = false) {
        if (const Answer answer = ask(text, attempt, visible)) {
            return *answer;
        }
        noteNoPassword(attempt);
        throw refusal();
    }

    void noteNoPassword(int attempt) {
        if (attempt == 0) {
            note("the server wants a password, and none was given");
        }
    }

    ssh_session m_session;
    const SshHost& m_host;
    Nanoseconds m_timeout;
    Nanoseconds m_stepLimit;
    const Dialogue& m_dialogue;
    std::string m_who;
    KeyAgent m_agent;
    std::optional<std::vector<KeyOffer>> m_keys;
    std::size_t m_nextKey = 0;
    bool m_partial = false; ///< The server has taken the last method, and wants one more.
    std::vector<std::string> m_reasons;
    int m_passwordAttempts = 0;
};

} // namespace

void logIn(ssh_session session, const SshHost& host, Nanoseconds timeout,
           const Dialogue& dialogue) {
    Login(session, host, timeout, dialogue).run();
}

} // namespace latlab
