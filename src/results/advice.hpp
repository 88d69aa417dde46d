#pragma once

#include <string>
#include <vector>

#include "support/parameters.hpp"

namespace gpugap {

/// One thing that a user can change about a job.
struct Setting {
  enum class Of { launch, flag, variable, input, case_file, fix };

  Of of;
  std::string name;
  Value value;  ///< "more" or "fewer", where the best value is not known.

  /// "-nk 4", "KPAR = 4", "GMX_CUDA_GRAPH=1".
  std::string typed() const;
};
using Settings = std::vector<Setting>;

namespace setting {

/// The value of a variable that is not set.
inline constexpr const char* unset = "unset";

enum class Layout { ranks, ranks_per_gpu, threads, gpus, mps, bound };

Setting launch(Layout what, Value value);
Setting more(Layout what);
Setting fewer(Layout what);
Setting flag(std::string name, Value value);
Setting variable(std::string name, Value value);
/// A key of the program's input file.
Setting input_key(std::string name, Value value);
Setting case_key(std::string name, Value value);
/// One of `gpugap fix`.
Setting fix(const std::string& name);

/// "4 ranks", "-nk 2".
std::string in_words(const std::string& name, const Value& value);
std::string in_words(const Parameters& settings);

}  // namespace setting

/// What to change, and why. Advice to change the source has no settings.
class Advice {
 public:
  /// A sentence, with the settings that it asks for.
  struct Part {
    std::string text;
    Settings settings;
  };

  Advice() = default;
  Advice(std::string_view sentence, const Settings& settings) { add(sentence, settings); }
  Advice(const char* sentence) { add(sentence); }

  /// Each "{}" becomes the next setting, as it is typed. The sentence puts any others in words.
  Advice& add(std::string_view sentence, const Settings& settings = {});
  Advice& append(const Advice& more);
  Advice& add_part(const Part& part);

  const std::vector<Part>& parts() const { return parts_; }
  std::string text() const;
  /// Of several with one name, the first.
  Settings settings() const;
  bool empty() const { return text().empty(); }

 private:
  std::vector<Part> parts_;
};

}  // namespace gpugap
