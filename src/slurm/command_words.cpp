#include "slurm/command_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

/// Takes one word off the front of `text`.
std::string take_word(std::string_view& text) {
  std::string word;
  char quote = 0;
  for (; !text.empty() && (quote != 0 || text[0] != ' '); text.remove_prefix(1)) {
    const char letter = text[0];
    const bool escapes = letter == '\\' && text.size() > 1 && quote != '\'' &&
                         (quote == 0 || contains("\"\\$`", text.substr(1, 1)));
    if (escapes) {
      text.remove_prefix(1);
      word += text[0];
    } else if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (quote == 0 && contains("<>|&;", text.substr(0, 1))) {
      throw InputError(fmt::format(
          "the command is not run by a shell, so '{}' would be an argument; quote it, or put "
          "the command in a script",
          letter));
    } else {
      word += letter;
    }
  }
  if (quote != 0) throw InputError(fmt::format("a {} is not closed", quote));
  return word;
}

}  // namespace

Names split_command(std::string_view text) {
  Names words;
  while (text.find_first_not_of(' ') != std::string_view::npos) {
    text.remove_prefix(text.find_first_not_of(' '));
    words.push_back(take_word(text));
  }
  if (words.empty()) throw InputError("must be a program and its arguments");
  return words;
}

const std::string& program_in(const Names& command) {
  const auto word = std::find_if(command.begin() + 1, command.end(),
                                 [](const std::string& each) { return !contains(each, "="); });
  const bool follows_env = command[0] == "env" && word != command.end() && !word->starts_with('-');
  return follows_env ? *word : command[0];
}

bool is_launcher(const std::string& program) {
  constexpr std::array launchers{"srun", "mpirun", "mpiexec", "orterun", "prterun", "ibrun"};
  // Without the ending of mpiexec.hydra or mpirun.openmpi.
  return std::ranges::count(launchers, std::filesystem::path(program).stem().string()) > 0;
}

}  // namespace gpugap
