#include <memory>

#include "cli/commands.hpp"
#include "report/catalogue_page.hpp"
#include "support/error.hpp"

namespace gpugap {

Command explain_command() {
  struct ExplainArguments {
    Names ids;
    std::string format;
  };
  const auto given = std::make_shared<ExplainArguments>();
  return {
      .name = "explain",
      .summary = "Show what a finding means, what to do about it, and how it is detected",
      .example = "gpugap explain host_fallback",
      .options = {{"FINDING", &given->ids, "", "A finding id; without one, all are listed"},
                  {"--format", &given->format, "", "Output format", false, {"text", "markdown"}}},
      .run = [given](const Invocation&) {
        Document out = given->ids.empty() ? list_findings() : Document();
        for (const std::string& id : given->ids) out.append(explain_finding(id));
        print_result((given->format == "markdown" ? to_markdown : to_text)(out));
        return exit_ok;
      }};
}

}  // namespace gpugap
