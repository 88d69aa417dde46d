#include <fmt/format.h>

#include <memory>

#include "cli/commands.hpp"
#include "fix_session/session.hpp"
#include "fixes/fixes.hpp"

namespace gpugap {

Command fix_command() {
  const auto names = std::make_shared<std::string>();
  const auto command = std::make_shared<Names>();
  return {
      .name = "fix",
      .summary = "Run an unmodified program with a fix preloaded, such as a memory pool",
      .example = "srun gpugap fix pool,plans -- ./app input",
      .options = {{"NAMES", names.get(), "", "The fixes, separated by commas", true},
                  {"PROGRAM", command.get(), "", "The program and its arguments, after --", true}},
      .run =
          [names, command](const Invocation& invocation) {
            return fix::run_fixed(*names, program_words(*command, invocation), print_message);
          },
      .more_help =
          [] {
            std::string text = "\nFixes:\n";
            for (const fix::About& each : fix::fixes) {
              text += fmt::format("  {:<14}{}{}\n", each.name, each.summary,
                                  each.alters_answer ? "; can change the result" : "");
            }
            return text;
          }};
}

}  // namespace gpugap
