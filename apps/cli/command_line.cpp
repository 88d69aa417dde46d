#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/command.hpp"
#include "cli/completion.hpp"
#include "cli/manual_page.hpp"
#include "cli/version.hpp"
#include "support/display.hpp"
#include "support/error.hpp"
#include "support/streams.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

CLI::Option* add(CLI::App& app, const Option& option, bool* flag) {
  return app.add_flag(option.flags, *flag, option.help);
}

CLI::Option* add(CLI::App& app, const Option& option, std::string* text) {
  return app.add_option(option.flags, *text, option.help);
}

CLI::Option* add(CLI::App& app, const Option& option, Names* texts) {
  return app.add_option(option.flags, *texts, option.help)
      ->allow_extra_args(option.is_positional());
}

CLI::Option* add(CLI::App& app, const Option& option, const Option::Reader& read) {
  const auto read_or_refuse = [&](const std::string& text) {
    try {
      read(text);
    } catch (const InputError& error) {
      throw CLI::ValidationError(option.flags, error.what());
    }
  };
  return app.add_option_function<std::string>(option.flags, read_or_refuse, option.help);
}

void add_command(CLI::App& root, const Command& command) {
  CLI::App& app = *root.add_subcommand(command.name, command.summary);
  for (const Option& option : command.options) {
    CLI::Option* added =
        std::visit([&](const auto& target) { return add(app, option, target); }, option.target);
    added->required(option.required)->type_name(option.value_name());
    if (!option.choices.empty()) added->check(CLI::IsMember(option.choices).description(""));
  }
}

/// After parsing; null if no command was given.
const Command* chosen_command(const CLI::App& root, const std::vector<Command>& commands) {
  const auto chosen = root.get_subcommands();
  if (chosen.empty()) return nullptr;
  return &*std::ranges::find(commands, chosen.front()->get_name(), &Command::name);
}

/// Without CLI11's footer, which from 2.5 on would reflow the examples and tables.
std::string help_text(const CLI::App& root, const Command* command) {
  return fmt::format(
      "{}\n\n{}\n", trim(root.help()),
      trim(command != nullptr ? command->closing_help() : std::string(program_help)));
}

void refuse_unknown_command(const CLI::App& root, const std::string& word) {
  Names commands;
  for (const CLI::App* command : root.get_subcommands({})) commands.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(commands, word) > 0) return;
  throw CLI::ValidationError(
      fmt::format("unknown command '{}'; {}", word, suggest(word, commands)));
}

}  // namespace

int dispatch(const std::vector<Command>& commands, const Invocation& invocation) {
  reserve_standard_streams();
  const auto [argc, argv] = invocation;
  CLI::App root(std::string(program_summary), "gpugap");
  root.set_version_flag("--version", describe_build, "Print the version and the build's options");
  root.require_subcommand(1);
  for (const Command& command : commands) add_command(root, command);
  try {
    if (argc > 1 && std::string_view(argv[1]) == "--complete") {
      print_result(join(completions(commands, {argv + 2, argv + argc}), "\n"));
      return exit_ok;
    }
    if (argc > 1 && std::string_view(argv[1]) == "--manual-page") {
      print_result(manual_page(commands));
      return exit_ok;
    }
    if (argc > 1) refuse_unknown_command(root, argv[1]);
    root.parse(argc, argv);
    return chosen_command(root, commands)->run(invocation);
  } catch (const CLI::CallForHelp&) {
    std::cout << help_text(root, chosen_command(root, commands));
    return exit_ok;
  } catch (const CLI::Success& request) {
    return root.exit(request);
  } catch (const CLI::ParseError& error) {
    write_to_stderr(fmt::format("gpugap: {}\n{}", printable(error.what()),
                                argc > 1 ? "See gpugap --help.\n" : help_text(root, nullptr)));
    return exit_bad_input;
  } catch (const InputError& error) {
    print_message(error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    print_message(error.what());
    return exit_run_failed;
  }
}

}  // namespace gpugap
