#include "lessons/scoped_process.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "resources.h"

namespace tideline::lessons {
namespace {

constexpr std::string_view kReady = "ready ";

/// With the socket as all three of its standard streams, and out of reach of the terminal's Ctrl-C.
pid_t start_bash(std::string_view script, int socket) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_adddup2(&files, socket, stream);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    std::array<std::string, 3> words{"bash", "-c", std::string(script)};
    const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
    pid_t process = 0;
    const int failure = posix_spawnp(&process, arguments[0], &files, &attributes, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return failure == 0 ? process : 0;
}

}  // namespace

ScopedProcess::ScopedProcess(const std::string& script) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot start " + script);
    lifeline_ = ends[0];
    process_ = start_bash(resources().at(script), ends[1]);
    close(ends[1]);

    std::string said;
    const auto is_ready = [&] { return said.starts_with(kReady) && said.ends_with('\n'); };
    for (char next = 0; !is_ready();) {
        const ssize_t count = read(lifeline_, &next, 1);
        if (count == 1) said += next;
        if (count == 0 || (count < 0 && errno != EINTR)) break;
    }
    if (!is_ready()) {
        stop();
        throw std::runtime_error(said.empty() ? "cannot run bash, for " + script
                                              : said.substr(0, said.size() - 1));
    }
    value_ = said.substr(kReady.size(), said.size() - kReady.size() - 1);
}

void ScopedProcess::stop() const {
    close(lifeline_);
    if (process_ != 0) waitpid(process_, nullptr, 0);
}

}  // namespace tideline::lessons
