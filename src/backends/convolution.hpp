#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/precision.hpp"

namespace gpugap {

enum class ConvPass { forward, backward_data, backward_filter };

/// A cross-correlation, as frameworks define it, over two or three dimensions.
struct ConvShape {
  Index batch = 0, channels_in = 0, channels_out = 0, groups = 1;
  std::vector<Index> image, filter, output, stride, padding, dilation;
  ConvPass pass = ConvPass::forward;
  Precision precision = Precision::fp32;
  bool channels_last = false;
  bool bias = false;     ///< Added by the same call.
  bool is_part = false;  ///< Of a split batch, so x and y are aligned only as their items are.
  bool tensor_cores = true;
  bool legacy = false;
  std::string algorithm = "heuristic";
};

/// The pass decides which of the first three is written.
struct ConvArrays {
  std::byte* x = nullptr;
  std::byte* w = nullptr;
  std::byte* y = nullptr;
  std::byte* bias = nullptr;
};

/// What a library says of how it does the work.
struct Method {
  std::string name;
  std::size_t workspace_bytes = 0;
  std::optional<bool> tensor_cores;
  bool saves_operations = false;  ///< FFT or Winograd, whose rate is only an effective one.
};

class ConvPlan {
 public:
  virtual ~ConvPlan() = default;
  /// Once, ahead of execute(). It may run the candidates on these arrays.
  virtual void prepare(const ConvArrays& /*arrays*/) {}
  virtual void execute(const ConvArrays& arrays) = 0;
  virtual Method method() const = 0;

  /// A library with layouts of its own needs these two around every execute().
  virtual bool converts() const { return false; }
  virtual void convert_inputs(const ConvArrays& /*arrays*/) {}
  virtual void convert_output(const ConvArrays& /*arrays*/) {}
};

}  // namespace gpugap
