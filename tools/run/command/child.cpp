#include "run/command/child.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>
#include <random>
#include <system_error>

namespace warp::detail::run {
namespace {

template <class Result>
Result must(Result result, const char* call) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), call);
  }
  return result;
}

class descriptor {
 public:
  explicit descriptor(int opened) : number(opened) {}
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() { close(number); }

  const int number;
};

void receive(int listening, const std::function<void(const message&)>& hear) {
  const descriptor link(accept4(listening, nullptr, nullptr, SOCK_CLOEXEC));
  ucred sender{};
  socklen_t size = sizeof sender;
  // Any local user can find the socket's name.
  if (getsockopt(link.number, SOL_SOCKET, SO_PEERCRED, &sender, &size) != 0 ||
      (sender.uid != geteuid() && geteuid() != 0)) {
    return;
  }
  std::string bytes;
  std::array<char, 4096> piece{};
  for (ssize_t count = 0; (count = read(link.number, piece.data(), piece.size())) > 0;) {
    bytes.append(piece.data(), count);
  }
  if (const std::optional<message> note = decode(bytes)) {
    hear(*note);
    send(link.number, "", 1, MSG_NOSIGNAL);
  }
}

}  // namespace

void become(const std::vector<std::string>& command, const environment& variables) {
  for (const auto& [name, value] : variables) {
    setenv(name.c_str(), value.c_str(), 1);
  }
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) {
    words.push_back(const_cast<char*>(word.c_str()));
  }
  words.push_back(nullptr);
  execvp(words[0], words.data());

  const int error = errno;
  std::cerr << to_text({.kind = "usage",
                        .summary = "cannot start " + command[0],
                        .expected = "an executable file, by its path or on PATH",
                        .found = std::generic_category().message(error),
                        .remedy = "check the name; a program in this folder needs ./ before it"});
  _exit(error == ENOENT ? 127 : 126);  // As a shell does.
}

int run_child(const std::vector<std::string>& command, environment variables,
              const std::function<void(const message&)>& hear) {
  const std::string name = concat("warpsafe-run-", getpid(), '-', std::random_device()());
  const sockaddr_un address = channel_address(name);
  const descriptor listening(must(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
  must(bind(listening.number, reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
  must(listen(listening.number, SOMAXCONN), "listen");
  variables[channel_variable] = name;

  sigset_t watched;
  sigset_t original;
  sigemptyset(&watched);
  for (const int number :
       {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE}) {
    sigaddset(&watched, number);
  }
  sigprocmask(SIG_BLOCK, &watched, &original);
  const auto child_handling =
      std::signal(SIGCHLD, SIG_DFL);  // If ignored, the status would be lost.
  const descriptor signals(must(signalfd(-1, &watched, SFD_CLOEXEC), "signalfd"));

  const pid_t child = must(fork(), "fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // SIGKILL is the one signal that cannot be passed on.
    std::signal(SIGCHLD, child_handling);
    sigprocmask(SIG_SETMASK, &original, nullptr);
    become(command, variables);
  }

  int status = 0;
  while (waitpid(child, &status, WNOHANG) != child) {
    std::array<pollfd, 2> events{{{.fd = listening.number, .events = POLLIN, .revents = 0},
                                  {.fd = signals.number, .events = POLLIN, .revents = 0}}};
    must(TEMP_FAILURE_RETRY(poll(events.data(), events.size(), -1)), "poll");
    signalfd_siginfo caught{};
    if (events[0].revents != 0) {
      receive(listening.number, hear);
    } else if (read(signals.number, &caught, sizeof caught) == sizeof caught) {
      // The terminal sends Ctrl-C to the child too, and it must not get it twice.
      const bool is_from_terminal = caught.ssi_code == SI_KERNEL &&
                                    (caught.ssi_signo == SIGINT || caught.ssi_signo == SIGQUIT);
      if (!is_from_terminal && caught.ssi_signo != SIGCHLD && caught.ssi_signo != SIGPIPE) {
        kill(child, static_cast<int>(caught.ssi_signo));
      }
    }
  }
  sigprocmask(SIG_SETMASK, &original, nullptr);
  return status;
}

void die_by(int signal_number) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);  // The child's is the one to keep.
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
  _exit(128 + signal_number);
}

}  // namespace warp::detail::run
