#include "tuning/inputs.hpp"

#include <algorithm>
#include <set>

#include "results/facts.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace gpugap::tune {

std::string text_in(const std::string& file) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20U;
  return to_plain_text(read_file(file, most_bytes));
}

std::string input_named(const Start& start, const Names& flags) {
  std::string file = flag_value(start.words, flags).value_or(start.input);
  if (file.empty())
    throw InputError(start.words[0] + ": name its input with " + flags[0] + " FILE");
  return file;
}

void replace_input(Start& start, const Names& flags, const std::string& text) {
  start.files[edited_input] = text;
  start.input.clear();
  set_flag(start.words, flags, {edited_input});
}

std::int64_t count_of(const Parameters& layout, const char* name, std::int64_t otherwise) {
  return layout.find_as<std::int64_t>(name).value_or(otherwise);
}

std::int64_t divisor_up_to(std::int64_t whole, std::int64_t most) {
  std::int64_t divisor = std::max<std::int64_t>(std::min(whole, most), 1);
  while (whole % divisor != 0) --divisor;
  return divisor;
}

Integers divisors_to_try(std::int64_t whole, std::int64_t most, std::int64_t now) {
  return {divisor_up_to(whole, most), divisor_up_to(whole, std::min(2 * now, most)),
          divisor_up_to(whole, now - 1)};
}

void narrow_to(Run& run, const std::string& routine) {
  const Routine* kept = run.routine(routine);
  run.wall_s = kept == nullptr ? std::nullopt : kept->wall_s;
  std::set<std::string> outside;
  for (const Routine& each : run.routines) {
    const Routine* top = &each;
    while (top->key() != routine && run.routine(top->parent) != nullptr)
      top = run.routine(top->parent);
    if (top->key() != routine && top->role != Role::total) outside.insert(each.key());
  }
  std::erase_if(run.routines, [&](const Routine& each) { return outside.contains(each.key()); });
  for (Routine& each : run.routines) {
    if (outside.contains(each.parent)) each.parent.clear();
  }
  run.details.erase(facts::cpu_s);
}

}  // namespace gpugap::tune
