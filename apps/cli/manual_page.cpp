#include "cli/manual_page.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace gpugap {
namespace {

/// Text lines, each guarded so that a leading dot or quote is no request.
std::string roff_text(std::string text) {
  replace_all(text, "\\", "\\e");
  replace_all(text, "-", "\\-");
  replace_all(text, "'", "\\(aq");
  std::string lines;
  for (const std::string_view line : split(text, '\n')) lines += fmt::format("\\&{}\n", line);
  return lines;
}

std::string roff_verbatim(std::string_view text) {
  return ".PP\n.nf\n" + roff_text(std::string(trim(text))) + ".fi\n";
}

std::string roff_command(const Command& command) {
  std::string usage = "gpugap " + command.name + " [OPTIONS]";
  std::string entries;
  for (const Option& option : command.options) {
    std::string tag = option.flags;
    if (option.is_positional()) {
      if (std::holds_alternative<Names*>(option.target)) tag += "...";
      usage += option.required ? " " + tag : " [" + tag + "]";
    }
    replace_all(tag, ",", ", ");
    if (const std::string value = option.value_name(); !value.empty()) tag += " " + value;
    entries += ".TP\n.B\n" + roff_text(tag) +
               roff_text(option.help + (option.required ? " (required)" : ""));
  }
  return ".SS\n" + roff_text(usage) + roff_text(command.summary + ".") + entries +
         roff_verbatim(command.closing_help());
}

}  // namespace

std::string manual_page(const std::vector<Command>& commands) {
  std::string page = ".TH GPUGAP 1 \"\" \"gpugap " GPUGAP_VERSION "\"\n.nh\n.ad l\n.SH NAME\n";
  page += fmt::format("gpugap \\- {}\n", program_summary);
  page += ".SH SYNOPSIS\n.B gpugap\nCOMMAND [OPTIONS]\n.SH DESCRIPTION\n";
  page += roff_verbatim(program_help) + ".SH COMMANDS\n";
  for (const Command& command : commands) page += roff_command(command);
  return page;
}

}  // namespace gpugap
