#include "cli/command.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <algorithm>

#include <cerrno>
#include <system_error>

#include "support/display.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/output_file.hpp"
#include "support/streams.hpp"
#include "support/text.hpp"

namespace gpugap {

std::string Option::value_name() const { return choices.empty() ? value : join(choices, "|"); }

std::string Command::closing_help() const {
  return "Example: " + example + (more_help ? "\n" + more_help() : "");
}

std::string Invocation::typed() const { return "gpugap " + shell_command({argv + 1, argv + argc}); }

Names program_words(const Names& parsed, const Invocation& invocation) {
  const Names all(invocation.argv, invocation.argv + invocation.argc);
  const auto dashes = std::ranges::find(all, "--");
  Names words(dashes == all.end() ? all.end() - std::min(all.size(), parsed.size()) : dashes + 1,
              all.end());
  if (words.empty() || words[0] != parsed[0] || (dashes == all.end() && words != parsed))
    throw InputError("put gpugap's options first, then --, then the program and its arguments");
  return words;
}

Option files_option(Names& files) {
  return {"FILE", &files, "", "Results files, job logs or profiles; - is standard input", true};
}

Option format_option(std::string& format) {
  format = "text";
  return {"--format", &format, "", "Output format", false, {"text", "json", "csv", "markdown"}};
}

Option full_option(bool& full) {
  return {"--full", &full, "", "Print every row, not only the largest"};
}

Option force_option(bool& force) {
  return {"--force,--overwrite", &force, "", "Replace an existing file"};
}

void hand_to_driver(const Invocation& invocation) {
  const std::string driver = private_folder() / "gpugap-driver";
  if (!std::filesystem::exists(driver)) {
    throw InputError(fmt::format(
        "{} needs {}, which is missing: this gpugap was built for analysis only, or was copied "
        "without its libexec directory",
        invocation.argv[1], driver));
  }
  execv(driver.c_str(), invocation.argv);
  throw SystemError("cannot start " + driver + ": " + std::generic_category().message(errno));
}

void print_result(std::string_view text) { OutputFile({.name = "-"}).write(text); }

void print_message(std::string_view message) {
  write_to_stderr(fmt::format("gpugap: {}\n", printable(message)));
}

}  // namespace gpugap
