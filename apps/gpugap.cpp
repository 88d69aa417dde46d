#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "cli/commands.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

int main(int argc, char** argv) {
  using namespace gpugap;
  try {
    const Arguments arguments = parse_arguments(argc, argv);
    if (arguments.command != "run" || arguments.run.dry_run) return execute(arguments);

    // The driver takes this process's place, so that the launcher's ranks are its ranks.
    const std::string driver = private_folder() / "gpugap-driver";
    execv(driver.c_str(), argv);
    throw std::system_error(errno, std::generic_category(), "cannot start " + driver);
  } catch (const InputError& error) {
    print_message(error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    print_message(error.what());
    return exit_run_failed;
  }
}
