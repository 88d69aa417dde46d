#pragma once

#include <string>
#include <vector>

#include "support/parameters.hpp"

namespace gpugap {

/// One thing that a user can change about a job.
struct Setting {
  enum class Of { launch, flag, variable, input, case_file };

  Of of;
  std::string name;
  Value value;  ///< "more" or "fewer", where the best value is not known.

  /// "-nk 4", "KPAR = 4", "GMX_CUDA_GRAPH=1".
  std::string typed() const;
};
using Settings = std::vector<Setting>;

namespace setting {

enum class Layout { ranks, ranks_per_gpu, threads, gpus, mps };

Setting launch(Layout what, Value value);
Setting more(Layout what);
Setting fewer(Layout what);
Setting flag(std::string name, Value value);
Setting variable(std::string name, Value value);
/// A key of the program's input file.
Setting input_key(std::string name, Value value);
Setting case_key(std::string name, Value value);

}  // namespace setting

/// What to change, and why. Advice to change the source has no settings.
class Advice {
 public:
  Advice() = default;
  Advice(std::string_view sentence, const Settings& settings) { add(sentence, settings); }
  Advice(const char* sentence) : text_(sentence) {}

  /// Each "{}" becomes the next setting, as it is typed. The sentence puts any others in words.
  Advice& add(std::string_view sentence, const Settings& settings = {});
  Advice& append(const Advice& more);

  const std::string& text() const { return text_; }
  const Settings& settings() const { return settings_; }
  bool empty() const { return text_.empty(); }

 private:
  std::string text_;
  Settings settings_;
};

}  // namespace gpugap
